"""Tools that know nothing of rungs can find, call and watch it."""

import json
import re

import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from harness import ROOT
from harness.pages import shell_blocks
from harness.process import run, wait_until
from harness.server import status_of

SERVICES = {f"rungs.v1.{name}Service" for name in ["Dictionary", "Puzzle", "Solver"]}


def test_python_reflection(server):
    database = ProtoReflectionDescriptorDatabase(server.channel)
    assert set(database.get_services()) >= SERVICES
    solver = DescriptorPool(database).FindServiceByName("rungs.v1.SolverService")
    assert solver.methods_by_name["Solve"].input_type.full_name == "rungs.v1.SolveRequest"


def test_python_health(server):
    health = health_pb2_grpc.HealthStub(server.channel)
    for service in ["", *SERVICES]:
        response = health.Check(health_pb2.HealthCheckRequest(service=service), timeout=60)
        assert response.status == response.SERVING


def test_grpcurl_needs_no_proto_files(server):
    assert set(run("grpcurl", "-plaintext", server.address, "list").split()) >= SERVICES
    request = json.dumps({"queries": [{"begin": "cold", "end": "warm"}]})
    method = "rungs.v1.SolverService/Solve"
    response = json.loads(run("grpcurl", "-plaintext", "-d", request, server.address, method))
    assert response["answers"] == [{"outcome": "OUTCOME_FOUND", "length": 5}]


@pytest.mark.parametrize("page", ["README.md", "docs/service/grpc.md"])
def test_a_pages_grpcurl_commands_give_what_it_shows(server, page):
    text = (ROOT / page).read_text()
    lines = "".join(shell_blocks(text)).replace("\\\n", "").splitlines()
    commands = [line for line in lines if line.startswith("grpcurl")]
    assert commands and all("127.0.0.1:50051" in command for command in commands)
    replies = [
        json.loads(run("bash", "-c", command.replace("127.0.0.1:50051", server.address)))
        for command in commands
    ]
    assert all(replies)
    for shown in re.findall(r"^```json\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        assert json.loads(shown) in replies


def test_promtool_accepts_the_metrics(server):
    # A series appears only once it has something to count.
    server.register(["hot", "dot"], "tiny")
    server.solve("english", [("cold", "warm"), ("cold", "warmer")])
    status_of(server.solve, "unknown", [("cold", "warm")])
    assert server.metric("rungs_queries_total") == 2
    run("promtool", "check", "metrics", input=server.metrics())


def test_the_pages_query_gives_a_p99(server, tmp_path):
    page = (ROOT / "docs/operators/server.md").read_text()
    query = re.search(r"```promql\n(.*)\n", page)[1]
    server.solve("english", [("cold", "warm")])
    wait_until(lambda: server.metric("rungs_call_duration_seconds_count") == 1)
    # As if a call of that very length came each minute.
    buckets = re.findall(r"^(rungs_call_\S+_bucket\S+) (\d+)$", server.metrics(), re.MULTILINE)
    series = [{"series": name, "values": f"0+{count}x10"} for name, count in buckets]
    seconds = server.metric("rungs_call_duration_seconds_sum")
    check = {
        "expr": f"{query} > bool {seconds / 1.5} and {query} < {seconds * 1.5}",
        "eval_time": "10m",
        "exp_samples": [{"labels": '{method="SolveOnce"}', "value": 1}],
    }
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [check]}
    (tmp_path / "test.json").write_text(json.dumps({"tests": [test]}))
    run("promtool", "test", "rules", tmp_path / "test.json")
