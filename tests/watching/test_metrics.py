"""Figures, as Prometheus and the API give them, and the alerts that rest on them."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gateway.config import ConfigError
from gateway.store import StoreUnavailable
from tests.world import REFUND_REQUEST

ORDER = "E123456789"


@pytest.fixture
async def world(world):
    world.config["server"]["api_token"] = "token-1"
    world.add_person("olga", "ops")
    return world


async def get(world, path, token="token-1"):
    async with world.http.get(world.url + path, headers={"Authorization": f"Bearer {token}"}) as response:
        return response.status, await (response.json() if "json" in response.content_type else response.text())


async def told(world, count):
    await world.until(lambda: len(world.wecom.to("olga")) >= count, step=5)
    return world.wecom.last("olga").text


async def test_the_figures_follow_what_happened_and_outlast_a_restart(world):
    world.config["models"]["default"]["price"] = [1000, 1000]
    world.shop.lookup_failures = [503]
    await world.start()
    await world.wecom.deliver("retried", ORDER)
    await world.until(lambda: world.wecom.to("retried"), step=0.05)
    world.shop.lookup_failures = [404]
    await world.wecom.say("missing", ORDER)
    await world.wecom.say("waiting", REFUND_REQUEST)
    await world.wecom.say("stuck", "转人工")
    await world.advance(100)

    _, text = await get(world, "/metrics")
    samples = {(s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(text) for s in f.samples}
    assert samples["replyline_tool_calls_total", "shop", "done"] == 2
    assert samples["replyline_latency_seconds_count", "shop"] == 3
    assert samples["replyline_channel_healthy", "wecom"] == 1 and "stuck" not in text
    await world.restart()
    _, figures = await get(world, "/api/v1/agents/shop/metrics")

    expected = {"turns": 4, "tasks": 2, "tool_success": 0.6667, "recovery_success_0": 1, "escalation_rate": 0.5}
    assert {name: figures[name] for name in expected} == expected
    assert figures["cost"] == pytest.approx(figures["tokens"] / 1000) and 100 <= figures["oldest_approval"] < 130
    assert [(await get(world, *asked))[0] for asked in (("/metrics", "no"), ("/api/v1/agents/x/metrics",))] == [
        401,
        404,
    ]


async def test_an_unknown_outcome_alerts_once_even_across_a_restart_and_says_when_it_is_over(world):
    world.config["tools"]["refund"] |= {"access": "write", "approval": None, "idempotent": False}
    world.shop.refund_failures = [500]
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)

    assert "unknown_outcomes=1" in await told(world, 1)
    await world.restart()
    await world.advance(2400)

    assert "已恢复" in await told(world, 2) and len(world.wecom.to("olga")) == 2


async def test_state_growth_alerts_only_after_five_minutes_over_the_weeks_mean(world):
    world.config["alerts"] = {"min_cases": 3}
    await world.start()
    for length in (5, 3000):
        await world.advance(3 * 3600)
        for number in range(3):
            await world.wecom.say(f"u{number}", "x" * length)
        _, figures = await get(world, "/api/v1/agents/shop/metrics")
    began = world.clock.now()

    assert figures["state_growth"] > 1.3 and "state_growth" in await told(world, 1)
    assert world.clock.now() - began >= 299


async def test_a_combined_rule_fires_when_all_of_it_holds_and_a_misspelt_one_is_refused(world):
    world.config["alerts"] = {"rules": {"busy": {"when": "turns >= 2 and (tool_success < 0.5 or tasks >= 2)"}}}
    await world.start()
    await world.wecom.say("buyer", "one")
    await world.advance(61)
    assert world.wecom.to("olga") == []
    await world.wecom.say("buyer", "two")
    assert "busy" in await told(world, 1)

    world.config["alerts"]["rules"]["busy"]["when"] = "turnz > 1"
    with pytest.raises(ConfigError, match="turnz"):
        await world.restart()


async def test_a_rule_that_divides_by_zero_stops_no_other(world):
    world.config["alerts"] = {"rules": {"dear": {"when": "tokens / turns > 1"}, "idle": {"when": "turns == 0"}}}
    await world.start()
    assert "idle" in await told(world, 1)


async def test_an_alert_shows_only_the_figures_that_its_rule_names(world):
    world.config["alerts"] = {"rules": {"wordy": {"when": "turns_per_task > 0"}}, "min_cases": 1}
    await world.start()
    await world.wecom.say("buyer", "hi")
    text = await told(world, 1)
    assert "turns_per_task=1" in text and "turns=" not in text


async def test_counts_outlast_a_store_that_was_down(world, monkeypatch):
    await world.start()
    await world.wecom.say("buyer", "hi")

    async def down(*_):
        raise StoreUnavailable("down")

    with monkeypatch.context() as patch:
        patch.setattr(world.gateway.services.store, "get", down)
        assert (await get(world, "/api/v1/agents/shop/metrics"))[0] == 503
        assert 'replyline_turns_total{agent="shop"} 1' in (await get(world, "/metrics"))[1]
    assert (await get(world, "/api/v1/agents/shop/metrics"))[1]["turns"] == 1
