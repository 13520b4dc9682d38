import json

import pytest
import yaml
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

from agents.tools.failure import ToolFailure
from agents.tools.sources.base import Attempt, Connections
from agents.tools.sources.registry import open_source
from gateway.cli import app
from gateway.config import ConfigError, load
from tests.fakes.model import calls
from tests.fakes.server import FakeServer

REST = """
channels: {web: {type: web}}
people: {wang: {name: Wang, teams: [support], addresses: ["web:wang"]}}
agents: {shop: {instructions: Help.}}
"""
KENNEL = """
openapi: 3.0.3
servers: [{url: "https://{region}.kennel.example/v1", variables: {region: {default: eu}}}]
security: [{key: []}]
paths:
  /dogs:
    get:
      operationId: listDogs
      tags: [dogs]
      summary: Costs ${HOME} or $${HOME}
      parameters:
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: ids, in: query, explode: false, schema: {type: array}}
        - {name: size, in: query, style: pipeDelimited, schema: {type: array}}
        - {name: born, in: query, style: deepObject, schema: {type: object}}
        - {name: page, in: query, schema: {type: object}}
        - {name: X-Shop, in: header, schema: {type: string, enum: [NO, "1e3", 2024-01-01]}}
        - {name: X-Key, in: header, schema: {type: string}}
    post:
      operationId: listDogs
      requestBody: {required: true, content: {application/json: {schema: {type: array}}}}
  /dogs/{name}:
    parameters: [{name: name, in: path, required: true, example: Rex, schema: {type: string}}]
    get:
      operationId: getDog
      responses:
        200: {content: {application/json: {schema: {$ref: "#/components/schemas/Dog"}, example: {name: 3}}}}
        404: {description: No such dog}
    put:
      operationId: putDog
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Dog"}}}}
    post:
      requestBody:
        content: {application/x-www-form-urlencoded: {schema: {properties: {note: {type: string}}}}}
    patch:
      operationId: patchDog
      requestBody: {content: {multipart/form-data: {schema: {properties: {note: {type: string}}}}}}
    delete:
      requestBody: {$ref: "http://127.0.0.1:9/body.yaml"}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  schemas:
    Dog:
      allOf:
        - $ref: parts/animal.json#/Animal
        - required: [id, pin]
          properties:
            id: {type: integer, readOnly: true, maximum: 9223372036854775807}
            pin: {type: string, writeOnly: true, pattern: '\\p{L}+'}
            kilos: {type: number, nullable: true, minimum: 0, exclusiveMinimum: true, example: -1}
            mother: {$ref: "#/components/schemas/Dog"}
"""
ANIMAL = {"Animal": {"type": "object", "properties": {"name": {"$ref": "#/Name"}}}, "Name": {"type": "string"}}


class Kennel(FakeServer):
    def routes(self):
        self.seen = []
        return [web.route("*", "/{rest:.*}", self._answer)]

    async def _answer(self, request):
        self.seen.append((request.method, request.raw_path, request.headers, await request.text()))
        return web.json_response({"id": 7, "name": "Rex", "vet_notes": "private"})


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/animal.json").write_text(json.dumps(ANIMAL), encoding="utf-8-sig")
    (tmp_path / "api.yaml").write_text(KENNEL, encoding="utf-8-sig", newline="\r\n")
    return tmp_path / "api.yaml"


def run(spec, *options):
    return CliRunner().invoke(app, ["tools", "import", str(spec), *options], catch_exceptions=False)


def loaded(folder, tools):
    (folder / "gateway.yaml").write_text(tools + REST, encoding="utf-8")
    return load(folder / "gateway.yaml").settings.tools


def spec_of(folder, schemas):
    content = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/S0"}}}}
    paths = {"/x": {"post": {"requestBody": content, "responses": {"200": content}}}}
    (folder / "api.json").write_text(
        json.dumps({"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}})
    )
    return folder / "api.json"


def test_contracts_say_what_the_file_says(spec):
    result = run(spec)
    tools = loaded(spec.parent, result.stdout)
    assert {name for name, tool in tools.items() if tool.level == "read"} == {"listDogs", "getDog"}
    assert {name for name, tool in tools.items() if tool.level == "approve"} == {
        "listDogs_2",
        "putDog",
        "post_dogs_name",
        "patchDog",
    }
    assert "skipped delete_dogs_name (DELETE /dogs/{name}): $ref http" in result.stderr
    assert '{headers: {X-Key: "${API_KEY}"}}' in result.stdout
    listing, reading, writing = tools["listDogs"], tools["getDog"], tools["putDog"]
    assert (listing.description, listing.domain) == ("Costs ${HOME} or $${HOME}", "dogs")
    assert listing.http.url == "https://eu.kennel.example/v1/dogs"
    assert listing.input["properties"]["X-Shop"]["enum"] == ["NO", "1e3", "2024-01-01"]
    assert "X-Key" not in listing.input["properties"]
    assert reading.errors["404"].means == "No such dog"
    assert [(each.input, each.output) for each in reading.examples] == [({"name": "Rex"}, None)]
    assert reading.output["required"] == ["id"]
    assert reading.output["properties"]["mother"] == {"type": "object"}
    assert set(writing.input["properties"]) == {"name", "body_name", "pin", "kilos", "mother"}
    assert writing.input["properties"]["kilos"] == {"type": ["number", "null"], "exclusiveMinimum": 0}
    assert list(yaml.safe_load(run(spec, "--only", "getDog,PUT /dogs/{name}").stdout)["tools"]) == ["getDog", "putDog"]


async def test_arguments_travel_where_the_file_says(spec):
    kennel, connections = await Kennel().start(), Connections(spec.parent)
    tools = loaded(spec.parent, run(spec, "--base-url", kennel.url).stdout)

    async def sent(tool, /, **arguments):
        await open_source(tools[tool], connections)(arguments, Attempt(None, {}, 1000))
        return kennel.seen[-1]

    try:
        _, path, headers, _ = await sent(
            "listDogs",
            tag=["a", "b&c"],
            ids=[1, "2,3"],
            size=["s", "m"],
            born={"gt": 1},
            page={"n": 2},
            **{"X-Shop": "NO"},
        )
        assert path == "/dogs?tag=a&tag=b%26c&ids=1,2%2C3&size=s%7Cm&born%5Bgt%5D=1&n=2"
        assert headers["X-Shop"] == "NO"
        _, path, _, body = await sent("putDog", name="旺/财", body_name="Max", pin="1")
        assert (path, json.loads(body)) == ("/dogs/%E6%97%BA%2F%E8%B4%A2", {"name": "Max", "pin": "1"})
        assert (await sent("listDogs_2", body=[1, 2]))[3] == "[1,2]"
        assert (await sent("post_dogs_name", name="Rex", note="a=b c"))[3] == "note=a%3Db%20c"
        assert 'name="note"\r\n\r\nhi\r\n' in (await sent("patchDog", name="Rex", note="hi"))[3]
        for arguments in ({"X-Shop": "a\r\nb: c"}, {"tag": ["a"], "page": {"tag": "b"}}):
            with pytest.raises(ToolFailure, match="invalid_arguments"):
                await sent("listDogs", **arguments)
    finally:
        await connections.close()
        await kennel.stop()


async def test_a_referenced_operation_answers_in_chat(world, spec):
    kennel = await world.serve(Kennel())
    reference = {"file": str(spec), "operation": "getDog", "base_url": kennel.url}
    world.config["tools"]["dog"] = {"openapi": reference, "http": {"headers": {"X-Key": "k1"}}}
    world.config["agents"]["shop"]["tools"] = ["dog"]
    world.model.play(calls(("dog", {"name": "Rex"})), "Found him.")
    await world.start()
    await world.wecom.say("ann", "Where is Rex?")
    await world.until(lambda: len(world.model.requests) == 2)
    assert [(path, headers["X-Key"]) for _, path, headers, _ in kennel.seen] == [("/dogs/Rex", "k1")]
    result = world.model.requests[-1]["messages"][-1]["content"]
    assert "Rex" in result and "private" not in result


def test_a_blocks_own_keys_win_and_a_wrong_operation_is_named(spec):
    block = "tools: {dog: {openapi: {file: api.yaml, operation: %s}, access: write}}"
    assert loaded(spec.parent, block % "putDog")["dog"].level == "write"
    with pytest.raises(ConfigError, match=r"gateway.yaml:1: tools.dog: .*did you mean putDog"):
        loaded(spec.parent, block % "putDogs")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('swagger: "2.0"', "Swagger 2"),
        ("- a", "not OpenAPI"),
        ("a: [", "not valid YAML"),
        ("a: &a [*a]", "10,000,000 values"),
        ("[" * 250 + "]" * 250, "200 levels"),
        ("openapi: 3.1.0", "no operation"),
    ],
    ids=range(6),
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, text, reason):
    (tmp_path / "api.yaml").write_text(text)
    result = run(tmp_path / "api.yaml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert reason in result.stderr


def test_schemas_that_all_refer_to_each_other_stay_small(tmp_path):
    links = {f"p{n}": {"$ref": f"#/components/schemas/S{n}"} for n in range(40)}
    printed = run(spec_of(tmp_path, {f"S{n}": {"type": "object", "properties": links} for n in range(40)})).stdout
    assert len(printed) < 100_000
    assert len(yaml.safe_load(printed)["tools"]["post_x"]["input"]["properties"]) == 40


WORDS = "type properties items allOf oneOf enum const required nullable minimum exclusiveMinimum pattern example"
ANYTHING = st.recursive(
    st.sampled_from(["object", "array", "string", "(", "${X}", "1e3", "", 1, 10**19, 0.5, True, None])
    | st.just({"$ref": "#/components/schemas/S0"}),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS.split()), inner, max_size=5),
)


@settings(max_examples=80)
@given(st.dictionaries(st.sampled_from(WORDS.split()), ANYTHING))
def test_any_schema_gives_a_contract_that_loads(tmp_path_factory, schema):
    folder = tmp_path_factory.mktemp("any")
    tool = loaded(folder, run(spec_of(folder, {"S0": schema})).stdout)["post_x"]
    Draft202012Validator.check_schema(tool.input)
