"""Long messages in, and long answers out."""

import random

from benchmarks.wide.bench import SCALES, markdown, prose
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.mail import FakeMail, mail
from tests.fakes.slack import FakeSlack
from tests.fakes.web import FakeWeb
from tests.fakes.wecom_bot import FakeWeComBot
from tests.fakes.wecom_kf import FakeWeComKf

END = "THEEND"


class UnpacedSlack(FakeSlack):
    """Without the limit of one message a second, whose retries would be measured too."""

    def _refusal(self, body):
        self._posts.clear()
        return super()._refusal(body)


async def channels(bench):
    platforms = {
        "WeCom app": bench.wecom,
        "WeCom robot": await bench.add("robot", FakeWeComBot("websocket")),
        "WeCom customer service": await bench.add("kf", FakeWeComKf()),
        "DingTalk": await bench.add("dingtalk", FakeDingTalk("stream")),
        "Slack": await bench.add("slack", UnpacedSlack("socket")),
        "Mail": await bench.add("mail", FakeMail()),
        "Web chat": await bench.add("web", FakeWeb()),
    }
    await bench.launch()
    for name, platform in platforms.items():
        bench.model.play(f"**{END}**")
        await bench.ask(platform, platform.user("warm"), "hello", END)
        for scale in SCALES:
            length = 400 * scale
            async with bench.timing(f"{name}: characters in", length):
                await bench.ask(platform, platform.user(f"in{scale}"), prose(length), END)
        for scale in SCALES:
            length = (600 if platform is bench.kf else 3000) * scale  # it allows five messages
            bench.model.play(f"{markdown(length)}\n\n{END}")
            async with bench.timing(f"{name}: characters of Markdown out", length):
                await bench.ask(platform, platform.user(f"out{scale}"), "Tell me everything", END)


async def large(bench):
    await bench.add("mail", FakeMail())
    await bench.launch()
    bench.model.play(END)
    await bench.ask(bench.mail, "warm@shop.example", "hello", END)
    for scale in SCALES:
        files = [(f"scan{n}.pdf", random.Random(n).randbytes(730_000 * scale)) for n in range(3)]
        async with bench.timing("Mail with three files: MiB", 3 * scale):
            await bench.ask(bench.mail, f"files{scale}@shop.example", "See the scans", END, files=files)
    for scale in SCALES:
        text = "\n".join(prose(70, line) for line in range(1400 * scale))
        async with bench.timing("Mail: lines of text", 1400 * scale):
            await bench.ask(bench.mail, f"text{scale}@shop.example", text, END)
    for scale in SCALES:
        async with bench.timing("A pasted log in chat: characters", 50_000 * scale):
            await bench.ask(bench.wecom, f"log{scale}", prose(50_000 * scale), END)
    oversized = mail("big@shop.example", "hello").as_bytes() + b"x" * (60 << 20)
    async with bench.timing("Refusing a mail (413): MiB", 60):
        assert await bench.mail.hand_over(oversized) == 413
    for scale in SCALES:
        async with bench.timing("Refusing an API task (422, 413): characters", 100_000 * scale):
            await bench.fetch("/api/v1/tasks", 422 if scale == 1 else 413, json={"text": "x" * 100_000 * scale})
