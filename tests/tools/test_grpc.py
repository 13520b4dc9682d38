import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

from agents.tools.sources.proto import compiled
from agents.tools.sources.settings import GrpcSource
from gateway.config.document import ConfigError
from gateway.testing.server import free_port
from tests.tools.sources import attempts, contracts, failure_of, model_sees, offer

PROTO = """
// A shop.
syntax = "proto3";
package shop;
import "google/protobuf/timestamp.proto";
service Orders {
  // Find an order.
  rpc Get(Query) returns (Order) { option idempotency_level = NO_SIDE_EFFECTS; }
  rpc Refund(Query) returns (Order);
  rpc Watch(Query) returns (stream Order);
}
enum State { OPEN = 0; PAID = 1; }
message Query {
  string order_no = 1; // As printed on the receipt.
  int32 count = 2;
  State state = 3;
}
message Order {
  int64 total_cents = 1;
  State state = 2;
  google.protobuf.Timestamp placed = 3;
  map<string, string> metadata = 4;
  repeated Order parts = 5;
}
"""


def method(name, target="127.0.0.1:1"):
    return {"grpc": {"proto": "shop.proto", "method": f"shop.Orders/{name}", "target": target, "tls": False}}


@pytest.fixture(autouse=True)
def proto(tmp_path):
    (tmp_path / "shop.proto").write_text(PROTO)


@pytest.fixture
async def target(tmp_path):
    get = compiled(GrpcSource(**method("Get")["grpc"]), tmp_path).methods["shop.Orders/Get"]
    query, order = GetMessageClass(get.input_type), GetMessageClass(get.output_type)

    async def answer(request, context):
        if request.order_no in grpc.StatusCode.__members__:
            await context.abort(grpc.StatusCode[request.order_no], "no")
        metadata = dict(context.invocation_metadata())
        return order(total_cents=100 * request.count, placed={"seconds": 60}, metadata=metadata)

    handler = grpc.unary_unary_rpc_method_handler(answer, query.FromString, order.SerializeToString)
    server = grpc.aio.server()
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler("shop.Orders", {"Get": handler, "Refund": handler})]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    yield f"127.0.0.1:{port}"
    await server.stop(None)


async def test_the_proto_file_is_the_contract_and_the_gateway_calls_it(world, target):
    tools = contracts(world, get=method("Get"), refund=method("Refund"))
    assert (tools["get"].description, tools["get"].level) == ("Find an order.", "read")
    assert tools["refund"].level == "approve"
    assert tools["get"].input["properties"] == {
        "order_no": {"type": "string", "description": "As printed on the receipt."},
        "count": {"type": "integer"},
        "state": {"type": "string", "enum": ["OPEN", "PAID"]},
    }
    offer(world, get=method("Get", target), refund=method("Refund", target) | {"access": "write"})
    await world.start()

    told = await model_sees(world, "get", order_no="E1", count="3")

    for fact in ('"total_cents": 300', '"state": "OPEN"', '"placed": "1970-01-01T00:01:00Z"'):
        assert fact in told
    assert "idempotency-key" not in told
    assert "idempotency-key" in await model_sees(world, "refund", order_no="E1")


async def test_each_failure_says_whether_the_server_may_have_acted(world, target):
    async with attempts(world, up=method("Refund", target), down=method("Refund", f"127.0.0.1:{free_port()}")) as call:
        assert (await call("up", headers={"Authorization": "t"}))["metadata"]["authorization"] == "t"
        for status, kind, may_have in [
            ("NOT_FOUND", "not_found", False),
            ("UNAUTHENTICATED", "unauthorized", False),
            ("FAILED_PRECONDITION", "refused", False),
            ("UNAVAILABLE", "unreachable", True),
            ("INTERNAL", "server_error", True),
        ]:
            assert await failure_of(call("up", order_no=status)) == (kind, status, may_have, may_have)
        assert await failure_of(call("down")) == ("unreachable", "UNAVAILABLE", True, False)
        assert await failure_of(call("up", count=1 << 40)) == ("invalid_arguments", "", False, False)
        assert await failure_of(call("up", max_bytes=8)) == ("bad_response", "", False, True)


async def test_a_method_that_cannot_be_called_is_a_configuration_error(world):
    with pytest.raises(ConfigError, match=r"(?s)no method shop.Orders/Gett; it has: .*only a unary method"):
        contracts(world, get=method("Gett"), watch=method("Watch"))
    (world.folder / "shop.proto").write_text("message {")
    with pytest.raises(ConfigError, match=r"cannot compile shop\.proto: .*1:9"):
        contracts(world, get=method("Get"))
