"""Tries every credential, and says what to fix."""

import asyncio
from collections.abc import Awaitable

import aiohttp
import msgspec
import typer

from agents.model import Model, ModelUnavailable
from channels import Channel, Unavailable
from channels.tokens import TokenUnavailable
from gateway.config import Config
from gateway.runtime import assembled

_WITHIN = 30.0
_MODEL_FIXES = {
    "HTTP 400": "check `model`, and the provider's notes on `extra_body`",
    "HTTP 401": "wrong `api_key`",
    "HTTP 403": "this `api_key` may not use this `model`",
    "HTTP 404": "check `model`, and that `base_url` ends as the provider gives it, often in /v1",
}


async def check(config: Config) -> bool:
    async with assembled(config) as (services, _):
        tries: dict[str, Awaitable[object]] = {f"models.{name}": _ask(model) for name, model in services.models.items()}
        tries |= {f"credentials.{n}": c.tokens.token() for n, c in services.credentials.items() if c.tokens}
        for name, channel in services.channels.items():
            if name not in config.channels:
                continue
            if type(channel).check is Channel.check:
                typer.echo(f"skipped  channels.{name}: it has no credential that can be tried without sending")
            else:
                tries[f"channels.{name}"] = channel.check()
        faults = await asyncio.gather(*map(_fault_of, tries.values()))
    for name, fault in zip(tries, faults, strict=True):
        typer.echo(f"FAILED   {name}: {fault}" if fault else f"ok       {name}")
    return not any(faults)


async def _ask(model: Model) -> None:
    try:
        await model.complete([{"role": "user", "content": "Say ok."}], [])
    except ModelUnavailable as error:
        raise Unavailable(f"{error}; {_MODEL_FIXES.get(str(error), 'check `base_url`')}") from None


async def _fault_of(attempt: Awaitable[object]) -> str:
    try:
        await asyncio.wait_for(attempt, _WITHIN)
    except (Unavailable, TokenUnavailable) as error:
        return str(error)
    except (aiohttp.ClientError, OSError, msgspec.DecodeError) as error:
        return f"no usable answer ({type(error).__name__}); check its address and this machine's network"
    return ""
