import signal
import socket
import subprocess

import pytest

from tests.fakes.server import free_port
from tests.product.processes import COMMAND, environment, started
from tests.world import REFUND_REQUEST


async def test_the_demo_stays_on_loopback_uses_a_given_model_and_cleans_up_on_ctrl_c(world, tmp_path):
    port, model = free_port(), world.model.config()
    variables = {"MODEL_BASE_URL": model["base_url"], "MODEL_NAME": model["model"], "MODEL_KEY": model["api_key"]}
    with started(*COMMAND, "demo", "--port", str(port), TMPDIR=str(tmp_path), **variables) as demo:
        assert demo.url == f"http://127.0.0.1:{port}" and list(tmp_path.glob("*/data/replyline.db"))
        for path in ("/", "/demo/setup", "/webhooks/web/"):
            for host, status in ((f"localhost:{port}", 200), ("shop.example", 403), ("localhost.shop.example", 403)):
                async with world.http.get(demo.url + path, headers={"Host": host}) as response:
                    assert response.status == status
        async with world.http.get(f"{demo.url}/demo/setup") as response:
            setup = await response.json()
        assert setup["model"] == "scripted" and model["api_key"] not in str(setup)
        chat = {"url": f"{demo.url}/webhooks/web/messages"}
        chat["headers"] = {"Authorization": f"Bearer {setup['seats']['customer']['token']}"}

        for number, (text, answer) in enumerate([(REFUND_REQUEST, "尚未执行"), ("几点下班", "echo: 几点下班")]):
            async with world.http.post(**chat, json={"id": str(number), "text": text}) as response:
                query = {"after": (await response.json())["seq"], "wait": 25}
            async with world.http.get(**chat, params=query) as response:
                assert answer in (await response.json())["messages"][0]["text"]
        assert len(world.model.requests) == 1

        demo.send_signal(signal.SIGINT)
        assert demo.wait(15) == 0
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("variables", "code", "cause"),
    [({}, 1, "cannot serve on 127.0.0.1"), ({"MODEL_BASE_URL": "localhost", "MODEL_NAME": "m"}, 2, "MODEL_BASE_URL")],
)
def test_a_demo_that_cannot_start_says_why_and_leaves_nothing(tmp_path, variables, code, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [*COMMAND, "demo", "--port", str(taken.getsockname()[1])]
        env = environment(TMPDIR=str(tmp_path), **variables)
        result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)

    assert result.returncode == code and cause in result.stderr and "Traceback" not in result.stderr
    assert list(tmp_path.iterdir()) == []
