"""The part of FakeDingTalk that keeps interactive cards and files."""

from aiohttp import web

from tests.fakes.platform import Received

CARD_TEMPLATE = "tpl-1.schema"


def error(status, code):
    return web.json_response({"code": code, "message": "error", "requestid": "r1"}, status=status)


def oapi_error(code):
    return web.json_response({"errcode": code, "errmsg": "error"})


class CardsAndMedia:
    def file(self, data):
        """A downloadCode. Its link tells neither the name nor the type."""
        self._media[code := f"dc{next(self._numbers)}"] = ("", data)
        self.links[code] = f"{self.url}/files/{code}.file"
        return code

    async def _create_card(self, request):
        body = await request.json()
        if (refusal := self._gate(request)) is not None:
            return refusal
        values, (space, target) = body["cardData"]["cardParamMap"], body["openSpaceId"].split("//")[1].split(".", 1)
        if body["cardTemplateId"] != CARD_TEMPLATE:
            return error(400, "param.templateNotExist")
        if any(len(value.encode()) > 1024 for value in values.values()):
            return error(400, "param.invalid")
        if any(card.raw["outTrackId"] == body["outTrackId"] for card in self.cards):
            return error(400, "param.cardAlreadyExist")
        user, chat, model = ("", target, "imGroup") if space == "IM_GROUP" else (target, "", "imRobot")
        result = {"success": body[f"{model}OpenDeliverModel"]["robotCode"] == self.config()["client_id"]}
        result |= {"spaceType": space, "spaceId": target, "carrierId": f"pqk+{next(self._numbers)}="}
        self.cards.append(Received(user, values["text"], result["carrierId"], chat, body, ("ok", "no")))
        answer = web.json_response({"success": True, "result": {"deliverResults": [result]}})
        return self.late_failures.pop(0) if self.late_failures else answer

    async def _update_card(self, request):
        """The template shows `status` in place of its buttons."""
        body = await request.json()
        if (refusal := self._gate(request)) is not None:
            return refusal
        (card,) = [card for card in self.cards if card.raw["outTrackId"] == body["outTrackId"]]
        card.text, card.buttons = body["cardData"]["cardParamMap"]["status"], ()
        return web.json_response({"success": True})

    async def _link(self, request):
        link = self.links.get((await request.json())["downloadCode"])
        if (refusal := self._gate(request)) is not None:
            return refusal
        return (
            web.json_response({"downloadUrl": link}) if link else error(400, "invalidParameter.robotCode.downloadCode")
        )

    async def _download(self, request):
        self.downloads += 1
        return web.Response(body=self._media[request.match_info["id"]][1])

    async def _upload(self, request):
        form = await request.post()
        with form["media"].file as file:
            self._media[media := f"@m{next(self._numbers)}"] = (form["media"].filename, file.read())
        if request.query["access_token"] != self._token:
            return oapi_error(40014)
        return web.json_response({"errcode": 0, "media_id": media, "type": form["type"]})
