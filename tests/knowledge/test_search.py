from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from agents.knowledge import Knowledge, KnowledgeSettings

SAMPLES = Path(__file__).parent / "samples"
FAQ = (SAMPLES / "faq.csv").read_text("utf-8")
UNRELATED = [
    "你好",
    "谢谢",
    "hello",
    "ok",
    "",
    "查一下我的订单",
    "订单E123456789到哪了",
    "where is my order",
    "E123456789 退款到账了吗",
    "今天天气怎么样\n",
    "what is the capital of Japan",
    "我要退款",
    "转人工",
    "订单",
    "yes",
    "可以",
    "tell me a joke",
    "你的工作是什么",
    "我的商品坏了",
]


async def loaded(folder, **more):
    knowledge = Knowledge(KnowledgeSettings(folder=".", **more), folder)
    await knowledge.load()
    return knowledge


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("你好，请问退货政策", "签收后"),
        ("可以无理由退货吗", "签收后"),
        ("运费多少钱", "订单满"),
        ("满99元包邮吗", "订单满"),
        ("我想要开发票", "在订单"),
        ("退款几天能到账", "退款在"),
        ("international shipping?", "Yes"),
        ("how long is the warranty", "Every device"),
        ("forgot my password", "Open Settings"),
        ("能用支付宝吗", "微信"),
        ("热线", "4001234567"),
    ],
)
async def test_a_question_finds_its_answer(query, answer):
    knowledge = await loaded(SAMPLES)
    best, *_ = await knowledge.search(query)
    assert best.answer.startswith(answer) and knowledge.get(best.id) == best


async def test_other_messages_find_nothing_in_a_small_faq(tmp_path):
    (tmp_path / "faq.csv").write_text(FAQ, "utf-8")
    for knowledge in (await loaded(tmp_path), await loaded(SAMPLES)):
        assert [query for query in UNRELATED if await knowledge.search(query)] == []


async def test_ids_survive_new_rows_and_another_way_of_saving(tmp_path):
    saved = "\ufeff常见问题\r\n\r\n 答案 ;问题*\r\n新;旧\r\n;\r\n退款在3个工作日内原路退回。;退款多久到账？\r\n"
    (tmp_path / "faq.csv").write_bytes(saved.encode())
    (tmp_path / "~$faq.xlsx").write_bytes(b"lock")
    [found] = await (await loaded(tmp_path)).search("退款多久到账")
    assert (await loaded(SAMPLES)).get(found.id) == found
    assert found.source == "faq.csv › 退款多久到账？"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", FAQ.encode("gbk"), "a.csv: line 2: not UTF-8"),
        ("a.csv", b"q,a\nwhy,\n", "a.csv: row 2: the answer is empty"),
        ("a.csv", b"q,a\nwhy,yes, but\n", "row 2: more cells"),
        ("a.csv", b'q,a\nwhy,"yes\nhow,so\n', "row 2: .*quotation marks"),
        ("a.csv", b"x,y\n1,2\n", "no header"),
        ("a.xlsx", b"junk", "a.xlsx: not a readable workbook"),
        ("a.pdf", b"%PDF", "a.pdf: this format is not read"),
        ("a.md", b"", "has any content"),
    ],
    ids=range(8),
)
async def test_a_bad_file_is_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=message):
        await loaded(tmp_path)


async def test_embeddings_find_paraphrases_and_a_failing_endpoint_leaves_bm25():
    async def embed(request):
        if broken:
            return web.Response(status=503)
        vectors = [
            [1, 0] if "发票" in text or "receipt" in text else [0, 1] for text in (await request.json())["input"]
        ]
        return web.json_response({"data": [{"index": at, "embedding": one} for at, one in enumerate(vectors)]})

    app, broken = web.Application(), False
    app.router.add_post("/v1/embeddings", embed)
    async with Server(app) as server:
        embeddings = {"base_url": str(server.make_url("/v1")), "model": "m"}
        early = await loaded(SAMPLES, embeddings=embeddings)
        assert [one.title for one in await early.search("a receipt")] == ["如何开发票？"]
        broken = True
        for knowledge in (early, await loaded(SAMPLES, embeddings=embeddings)):
            assert await knowledge.search("a receipt") == []
            assert [one.title for one in await knowledge.search("开发票")] == ["如何开发票？"]
            await knowledge.close()


async def test_with_no_model_a_near_miss_is_not_given_as_the_answer(world):
    del world.config["models"]
    world.config["agents"]["shop"] |= {"knowledge": {"folder": str(SAMPLES)}, "fallback": "不知道"}
    await world.start()
    near = ["我要退货", "has my order shipped", "换货政策是什么", "积分多久到账", "退款没到账", "do you ship batteries"]

    for number, text in enumerate([*near, "可以无理由退货吗", "运费多少", "我想要开发票", "reset password"]):
        await world.wecom.say(f"user{number}", text)
        assert (world.wecom.texts(f"user{number}") == ["不知道"]) == (text in near), text
