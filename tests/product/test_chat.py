"""`replyline chat`, and each template's story through it."""

import os
import select
import signal
import socket
import subprocess

import yaml

from tests.product.processes import COMMAND, assert_story, chat, environment, project, replyline


def test_after_sales_has_three_tiers_returns_and_an_faq(tmp_path):
    story = [
        ("E123456791 退款 49.99 元", r"^\[shop\] 订单 E123456791 已退款 49.99 元"),
        ("E123456791 退款 0.01 元", "尚未执行", r"\[to 李经理 @li\].*累计 50"),
        ("@li ok", "已退款 0.01 元"),
        ("E123456789 退款 450 元", "@li"),
        ("@李经理 同意", "已退款 450 元"),
        ("E123456790 退款 1 元", r"^(?!.*@zhao).*累计 501"),
        ("@li ok", r"^(?!.*已退款).*@zhao"),
        ("@zhao ok", "已退款 1 元"),
        ("E123456792 退货进度", "T000001：仓库已收到"),
        ("E123456789 退货进度", "没有退货记录"),
        ("退款多久到账？", "3 个工作日.*来源：policies.md"),
        ("转人工", r"\[to 小王 @wang\] #\w{4} 工单"),
        ("@wang 马上为您处理", r"\[shop\] 马上为您处理"),
        ("@wang /结单", "人工服务已结束"),
    ]
    assert_story(project(tmp_path, "after-sales"), story)
    assert not (tmp_path / "data" / "replyline.db").exists()


def test_pre_sales_in_english(tmp_path):
    story = [
        ("Could you send a quote?", "Which product"),
        ("the laser printer", "how many"),
        ("10", r"\[to Li @li\].*10 × ¥2200 = ¥22000"),
        ("@li ok", r"\[sales\] Thank you.*¥22000.*6 are in stock"),
        ("Please quote 50 units of CHR-100", "@li.*¥50000"),
        ("@li no, too early", r"^(?!.*50000)"),
        ("Please quote 51 units of CHR-100", r"^(?!.*@li).*@wang.*A large enquiry"),
        ("Please quote 5 units of a monitor", "@wang.*scores only 0.5"),
    ]
    assert_story(project(tmp_path, "pre-sales", "en"), story, "--as", "Chen@example.org")


def test_inventory_in_english(tmp_path):
    story = [
        ("Stock of sku-1001", "8 on hand, 0 on order"),
        ("Restock 100 units of SKU-1001", "@li.*Quantity: 100"),
        ("/schedule low_stock", "@li.*SKU-1001.*SKU-1003"),
        ("@li ok", "PO000001 is placed"),
        ("/schedule low_stock", r"^(?!.*SKU-1001).*SKU-1003"),
        ("Undo restock PO000001", "@li"),
        ("@li ok", "PO000001 is cancelled"),
        ("SKU-1001 has only 8 units, restock it", "How many"),
        ("900", "@li"),
        ("@li ok", "@wang.*the shelf holds 500"),
        ("Stock of SKU-1001", "8 on hand, 0 on order"),
    ]
    assert_story(project(tmp_path, "inventory", "en"), story)


def test_no_channel_is_reached_a_teams_group_is_shown_and_bad_lines_are_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        there = {"host": "127.0.0.1", "port": server.getsockname()[1], "password": "secret"}
        base = f"http://127.0.0.1:{there['port']}"
        ding = {"type": "dingtalk", "client_id": "a", "client_secret": "b", "api_base": base, "oapi_base": base}
        mail = {"type": "email", "address": "a@shop.example", "smtp": there, "imap": there}
        config = {
            "server": {"port": there["port"]},
            "channels": {"ding": ding | {"agent": "first"}, "mail": mail | {"agent": "first"}},
            "people": {"wang": {"teams": ["support"], "addresses": ["mail:wang@shop.example", "ding:wang"]}},
            "teams": {"support": {"chat": "ding:cid1"}},
            "agents": {"first": {}, "second": {"fallback": "I am \x1b[2Jsecond"}},
        }
        (file := tmp_path / "gateway.yaml").write_text(yaml.safe_dump(config))
        lines = ["hi \udcff", "", "@nobody ok", "@wang", "/schedule x", "x" * 20_001, "转人工", "@wang hello"]

        result = chat(file, lines, "--agent", "second")

        assert not select.select([server], [], [], 0)[0]
    assert result.returncode == 1 and result.stderr.count("not sent: ") == 4 and "Traceback" not in result.stderr
    assert result.answers[0] == "[second] I am [2Jsecond\n"
    assert "[to support] #" in result.answers[-2] and "[second] hello" in result.answers[-1]
    wrong = replyline("chat", "-c", file, "--agent", "third")
    assert wrong.exit_code == 2 and "one of: first, second" in wrong.stderr


def test_at_a_terminal_a_timer_fires_while_it_waits_and_ctrl_c_leaves_nothing(tmp_path):
    steps = {"wait": {"wait": 0.1, "on_success": "ring"}, "ring": {"say": "time is up"}}
    config = {"workflows": {"w": {"triggers": ["remind"], "steps": steps}}, "agents": {"a": {"workflows": ["w"]}}}
    (tmp_path / "gateway.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    keyboard, terminal = os.openpty()
    pipes = {"stdin": terminal, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "chat"], cwd=tmp_path, env=environment(TMPDIR=str(tmp_path)), **pipes) as process:
        try:
            os.write(keyboard, b"remind me\n")
            assert any("[a] time is up" in line for line in process.stdout)
            process.send_signal(signal.SIGINT)
            assert process.wait(15) == 0
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)
    assert [path.name for path in tmp_path.iterdir()] == ["gateway.yaml"]


def test_a_refresh_token_is_spent_only_on_request(tmp_path):
    file = project(tmp_path, "after-sales", "en")
    config = yaml.safe_load(file.read_text(encoding="utf-8"))
    oauth = {"token_url": "http://127.0.0.1:9/token", "client_id": "a", "refresh_token": "b"}
    config["credentials"] = {"crm": {"oauth": oauth}}
    config["tools"]["ping"] = {"description": "Ping.", "http": {"url": "http://127.0.0.1:9/"}, "credential": "crm"}
    file.write_text(yaml.safe_dump(config), encoding="utf-8")

    refused, allowed = chat(file, []), chat(file, [], "--spend-refresh-tokens")

    assert refused.returncode == 2 and "ping signs in with a refresh token" in refused.stderr
    assert allowed.returncode == 0, allowed.stderr
