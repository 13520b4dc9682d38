"""Short ways to ask for refunds, and to see what came of it."""

ORDER, OTHER = "E123456789", "E987654321"
HOUR = 3600
TIERS = {
    "tiers": [{"under": 50, "auto": True}, {"up_to": 500, "by": "lead"}],
    "by": ["lead", "finance"],
    "mode": "sequence",
}


async def start(world, policy=None, **people):
    """Each keyword is a person and their team."""
    for key, team in {"zhao": "lead", **people}.items():
        world.add_person(key, team)
    if policy:
        world.config["tools"]["refund"]["approval"] = policy
    await world.start()


async def deploy(world, policy):
    world.config["tools"]["refund"]["approval"] = policy
    await world.restart()


def words(amount, order=ORDER):
    return f"订单 {order} 退款 {amount} 元"


async def ask(world, amount=300, order=ORDER, user="buyer"):
    await world.wecom.say(user, words(amount, order))


def requests(world, user):
    return [message for message in world.wecom.to(user) if "请审批" in message.text]


async def answer(world, user, text="ok", which=-1):
    await world.wecom.say(user, text, quote=requests(world, user)[which])


def paid(world):
    return [body["amount"] for body in world.shop.refunds]
