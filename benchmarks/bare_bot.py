"""The reference: aiohttp and the openai SDK, storing nothing. It takes the same configuration file."""

import asyncio
import sys
from pathlib import Path

import aiohttp
import yaml
from aiohttp import web
from openai import AsyncOpenAI

from channels.wecom.envelope import Envelope, xml_fields


async def main(config):
    app_settings, model = config["channels"]["wecom"], config["models"]["default"]
    envelope = Envelope(app_settings["token"], app_settings["encoding_aes_key"], app_settings["corp_id"])
    client = AsyncOpenAI(base_url=model["base_url"], api_key=model["api_key"])
    http = aiohttp.ClientSession(f"{app_settings['api_base']}/cgi-bin/", connector=aiohttp.TCPConnector(limit=0))
    login = await http.get("gettoken", params={"corpid": app_settings["corp_id"], "corpsecret": app_settings["secret"]})
    token = {"access_token": (await login.json())["access_token"]}
    running = set()

    async def answer(fields):
        system = {"role": "system", "content": config["agents"]["shop"]["instructions"]}
        messages = [system, {"role": "user", "content": fields["Content"]}]
        completion = await client.chat.completions.create(model=model["model"], messages=messages)
        text = {"content": completion.choices[0].message.content}
        reply = {"touser": fields["FromUserName"], "agentid": app_settings["agent_id"], "msgtype": "text", "text": text}
        async with http.post("message/send", params=token, json=reply) as response:
            await response.json()

    async def callback(request):
        fields = xml_fields(envelope.open(request.query, xml_fields(await request.read())["Encrypt"]))
        running.add(task := asyncio.create_task(answer(fields)))
        task.add_done_callback(running.discard)
        return web.Response()

    async def ready(_):
        return web.Response()

    app = web.Application()
    app.add_routes([web.post("/webhooks/wecom", callback), web.get("/readyz", ready)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", config["server"]["port"], backlog=2048).start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(yaml.safe_load(Path(sys.argv[-1]).read_bytes())))
