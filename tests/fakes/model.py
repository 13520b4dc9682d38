"""A scripted OpenAI-compatible server, as strict about a request's shape as the real ones."""

import asyncio
import inspect
import itertools
import json
import re

from aiohttp import web

from tests.fakes.server import FakeServer

_call_ids = itertools.count(1)


def calls(*wanted):
    """An assistant message that calls tools: calls(("refund", {"amount": 3}), ...)."""
    made = [
        {
            "id": f"call_{next(_call_ids)}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for name, given in wanted
    ]
    return {"role": "assistant", "content": None, "tool_calls": made}


def call(name, **arguments):
    return calls((name, arguments))


def cut_off(message):
    """An answer that ran into the output limit."""
    return web.json_response({"choices": [{"message": {"role": "assistant", **message}, "finish_reason": "length"}]})


def shop_assistant(messages):
    """Looks an order up, proposes the refund that was asked for, and reports the result. Echoes anything else."""
    said = next(message["content"] for message in reversed(messages) if message["role"] == "user")
    order, amount = re.findall(r"E\d{9}", said), re.findall(r"(\d+) ?元", said)
    if messages[-1]["role"] != "tool":
        return call("order_lookup", order_id=order[-1]) if order else f"echo: {said}"
    asked = next(message for message in reversed(messages) if message.get("tool_calls"))["tool_calls"][-1]
    if asked["function"]["name"] == "order_lookup" and amount and "error" not in json.loads(messages[-1]["content"]):
        return call("refund", order_id=order[-1], amount=int(amount[-1]))
    return f"result: {messages[-1]['content']}"


class FakeModel(FakeServer):
    def __init__(self):
        #: Takes the messages. Gives text, an assistant message or a web.Response. May be async.
        self.script = shop_assistant
        self.requests = []
        self.down = False
        #: Clear it to hold every answer back.
        self.may_answer = asyncio.Event()
        self.may_answer.set()
        #: Clear it to hold back the end of a streamed answer.
        self.may_finish = asyncio.Event()
        self.may_finish.set()

    def routes(self):
        return [web.post("/v1/chat/completions", self._complete)]

    def config(self):
        return {"base_url": f"{self.url}/v1", "api_key": "model-key-1", "model": "scripted"}

    @property
    def system(self):
        """Of the latest request, as are `offered` and `results`."""
        return self.requests[-1]["messages"][0]["content"]

    @property
    def offered(self):
        return [tool["function"]["name"] for tool in self.requests[-1].get("tools", ())]

    @property
    def results(self):
        return [json.loads(each["content"]) for each in self.requests[-1]["messages"] if each["role"] == "tool"]

    def play(self, *answers):
        """Give these answers in turn, and the last one from then on."""
        remaining = list(answers)
        self.script = lambda _: remaining.pop(0) if len(remaining) > 1 else remaining[0]

    async def _complete(self, request):
        if self.down:
            return web.json_response({"error": {"message": "upstream exploded"}}, status=500)
        body = await request.json()
        self.requests.append(body)
        if request.headers.get("Authorization") != "Bearer model-key-1":
            return web.json_response({"error": {"message": "wrong key"}}, status=401)
        if fault := _fault_in(body["messages"]):
            return web.json_response({"error": {"message": fault}}, status=400)
        await self.may_answer.wait()
        answer = self.script(body["messages"])
        answer = await answer if inspect.isawaitable(answer) else answer
        if isinstance(answer, web.StreamResponse):
            return answer
        message = {"role": "assistant", "content": answer} if isinstance(answer, str) else answer
        usage = {"prompt_tokens": len(json.dumps(body)) // 4, "completion_tokens": len(json.dumps(message)) // 4}
        if body.get("stream"):
            return await self._stream(request, message, usage)
        return web.json_response(
            {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}
        )

    async def _stream(self, request, message, usage):
        text, made = message.get("content") or "", message.get("tool_calls") or ()
        deltas = [{"content": text[start : start + 10]} for start in range(0, len(text), 10)]
        for index, each in enumerate(made):
            name, arguments = each["function"]["name"], each["function"]["arguments"]
            deltas.append(
                {"tool_calls": [{**each, "index": index, "function": {"name": name, "arguments": arguments[:3]}}]}
            )
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": arguments[3:]}}]})
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for delta in deltas:
            await response.write(f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n".encode())
        await self.may_finish.wait()
        last = {"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage}
        await response.write(f"data: {json.dumps(last)}\n\ndata: [DONE]\n\n".encode())
        return response


def _fault_in(messages):
    unanswered = set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered:
                return "a tool message answers no call"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            return "a call has no tool message"
        else:
            unanswered = {made["id"] for made in message.get("tool_calls") or ()}
            try:
                [json.loads(made["function"]["arguments"]) for made in message.get("tool_calls") or ()]
            except (TypeError, ValueError):
                return "a call's arguments are not JSON"
    return None if messages[-1]["role"] in ("user", "tool") else "the last message is the assistant's"
