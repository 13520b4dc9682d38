"""A gateway with a model, a shop, a WeCom app, an approver and a member of staff."""

from gateway import testing
from tests.fakes.model import FakeModel
from tests.fakes.shop import FakeShop
from tests.fakes.wecom_app import FakeWeComApp

REFUND_REQUEST = "订单 E123456789 坏了，我要退款 300 元"


class World(testing.World):
    async def __aenter__(self):
        await super().__aenter__()
        self.model, self.shop = await self.serve(FakeModel()), await self.serve(FakeShop())
        self.config |= {
            "models": {"default": self.model.config()},
            "people": {
                "li": {"name": "李经理", "teams": ["finance"], "addresses": ["wecom:li"]},
                "wang": {"name": "小王", "teams": ["support"], "addresses": ["wecom:wang"]},
            },
            "tools": self.shop.tools(),
            "agents": {"shop": {"instructions": "You help a shop's customers.", "tools": ["order_lookup", "refund"]}},
        }
        await self.add("wecom", FakeWeComApp())
        return self

    def add_person(self, key, team, *addresses):
        self.config["people"][key] = {"name": key, "teams": [team], "addresses": list(addresses or [f"wecom:{key}"])}

    def holding_back(self):
        return not self.model.may_answer.is_set() or not self.shop.may_answer.is_set() or self.model.down
