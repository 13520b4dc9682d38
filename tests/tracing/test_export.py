import csv
import json


async def test_the_audit_opens_in_a_spreadsheet_as_text(world, refund, cli):
    await world.start()
    await refund()
    await world.advance(2 * 86_400)
    day = world.gateway.services.local().date().isoformat()
    await refund("拒绝 =HYPERLINK(1) 超期", "订单 E987654321 退款 200 元")
    file = world.folder / "audit.csv"
    assert (await cli("export", "approvals", "-o", str(file))).code == 0
    assert file.read_bytes().startswith(b"\xef\xbb\xbf")
    yes, no = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert (yes["decided_by"], yes["decision"], yes["outcome"]) == ("li", "yes", "done")
    assert json.loads(yes["arguments"])["amount"] == 300
    assert (no["status"], no["reason"]) == ("rejected", "'=HYPERLINK(1) 超期")

    one_day = await cli("export", "approvals", "--format", "jsonl", "--since", day, "--until", day)
    assert [json.loads(line)["reason"] for line in one_day.out.splitlines()] == ["=HYPERLINK(1) 超期"]
    wrong = await cli("export", "approvals", "--since", "yesterday")
    assert wrong.code == 2 and "--since" in wrong.err


async def test_recovery_is_credited_to_the_level_that_worked(world, cli):
    world.config["tools"]["order_lookup"]["errors"] = {"404": {"then": "ask"}}
    await world.start()
    world.shop.lookup_failures = [503, 503]
    await world.wecom.deliver("a", "E111111111")
    await world.until(lambda: world.wecom.to("a"), step=0.1)
    world.shop.lookup_failures = [503, 404]
    await world.wecom.deliver("b", "E222222222")
    await world.until(lambda: world.wecom.to("b"), step=0.1)
    await world.wecom.say("b", "E333333333")
    rows = [json.loads(line) for line in (await cli("export", "recovery", "--format", "jsonl")).out.splitlines()]
    assert [(row["tool"], row["level"], row["calls"], row["recovered"]) for row in rows] == [
        ("order_lookup", 0, 2, 1),
        ("order_lookup", 3, 1, 1),
    ]


async def test_the_export_and_the_metrics_count_recovery_alike(world, cli):
    world.config["tools"]["order_lookup"]["errors"] = {"404": {"then": "ask"}, "403": {"then": "person"}}
    await world.start()
    for user, failures in (("a", [404, 400]), ("b", [403])):
        world.shop.lookup_failures = failures
        await world.wecom.say(user, "E111111111")
    world.shop.lookup_failures = [404, 400]
    await world.wecom.say("a", "E222222222")
    await world.wecom.say("a", "E333333333")

    rows = [json.loads(line) for line in (await cli("export", "recovery", "--format", "jsonl")).out.splitlines()]
    counted = {key[1:]: value for key, value in world.gateway.services.counts.totals.items() if "recovered" in key[1]}
    assert [(row["level"], row["calls"], row["recovered"]) for row in rows] == [(3, 2, 0), (4, 1, 0)]
    assert counted == {("not_recovered", "3"): 2, ("not_recovered", "4"): 1}
