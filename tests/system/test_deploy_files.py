"""The files in deploy/, as far as they can be checked with no container engine."""

import json
import re
import secrets
import shutil

import pytest

from harness import BINARY, ROOT
from harness.process import Process, attempt, free_port, run, wait_until

DEPLOY = ROOT / "deploy"


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """The command for a real API server that has the manifests' namespace."""
    folder = tmp_path_factory.mktemp("kubernetes")
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token, key = free_port(), secrets.token_hex(), folder / "accounts.key"
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    (folder / "kubeconfig").touch()
    run("openssl", "genrsa", "-out", key, "2048")
    etcd = [
        "etcd",
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]
    api_server = [
        "kube-apiserver",
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",
        f"--cert-dir={folder}",
        f"--token-auth-file={folder}/tokens.csv",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--service-account-issuer=https://localhost",
    ]
    kubectl = [
        "kubectl",
        f"--kubeconfig={folder}/kubeconfig",
        f"--cache-dir={folder}/cache",
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={folder}/apiserver.crt",
        f"--token={token}",
        "--warnings-as-errors",
    ]
    with Process(etcd, folder / "etcd.log"), Process(api_server, folder / "api.log"):
        wait_until(lambda: attempt(*kubectl, "get", "--raw=/readyz").returncode == 0)
        run(*kubectl, "apply", "-f", DEPLOY / "kubernetes/namespace.yaml")
        yield kubectl


@pytest.fixture(scope="module")
def manifests():
    return run("kubectl", "kustomize", DEPLOY / "kubernetes")


def dry_run(kubectl, manifests):
    return attempt(*kubectl, "apply", "--dry-run=server", "-ojson", "-f-", input=manifests)


def test_the_api_server_accepts_the_manifests(kubectl, manifests):
    result = dry_run(kubectl, manifests)
    assert result.returncode == 0, result.stderr
    objects = {(o["kind"], o["metadata"]["name"]): o for o in json.loads(result.stdout)["items"]}
    labels = objects["Deployment", "rungs"]["spec"]["template"]["metadata"]["labels"]
    assert objects["Service", "rungs"]["spec"]["selector"] == labels
    assert objects["Service", "rungs-replicas"]["spec"]["selector"] == labels
    [container] = objects["Deployment", "rungs"]["spec"]["template"]["spec"]["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    assert f"RUNGS_HTTP_LISTEN: 0.0.0.0:{ports['http']}" in manifests
    for service in ["rungs", "rungs-replicas"]:
        targets = {port["targetPort"] for port in objects["Service", service]["spec"]["ports"]}
        assert {"grpc", "http"} <= targets <= set(ports)
    assert objects["PodDisruptionBudget", "rungs"]["spec"]["selector"]["matchLabels"] == labels
    assert objects["HorizontalPodAutoscaler", "rungs"]["spec"]["scaleTargetRef"]["name"] == "rungs"


@pytest.mark.parametrize(
    ("sound", "broken", "complaint"),
    [
        ("runAsNonRoot: true", "runAsNonRoot: false", 'violate PodSecurity "restricted'),
        ("readinessProbe:", "readyProbe:", "unknown field"),
    ],
)
def test_the_api_server_refuses_broken_manifests(kubectl, manifests, sound, broken, complaint):
    result = dry_run(kubectl, manifests.replace(sound, broken))
    assert result.returncode != 0
    assert complaint in result.stderr


def setting(text, name):
    """A setting's or a field's value, in MiB or in seconds."""
    [(number, unit)] = set(re.findall(rf"\b{name}(?:=|: )(\d+)([a-zA-Z]*)", text))
    return int(number) * {"": 1, "s": 1, "m": 60, "MiB": 1, "Gi": 1024, "GiB": 1024}[unit]


def test_the_memory_limits_fit_the_pod(manifests):
    limits = ["RUNGS_DICTIONARY_MEMORY", "RUNGS_INDEX_MEMORY", "RUNGS_MAX_BYTES_IN_FLIGHT"]
    bound = sum(setting(manifests, limit) for limit in limits) + 200
    assert bound <= setting(manifests, "memory")
    assert f"{bound:,} MiB" in (ROOT / "docs/operators/deploy.md").read_text()


def test_new_pods_get_load_within_minutes(manifests):
    assert setting(manifests, "RUNGS_MAX_CONNECTION_AGE") <= 300


def test_every_drain_ends_before_its_container_is_killed(manifests):
    image, compose = ((DEPLOY / name).read_text() for name in ["Dockerfile", "compose.yaml"])
    drain, dockers_default = "RUNGS_SHUTDOWN_TIMEOUT", 10
    assert setting(image, drain) < dockers_default
    assert setting(compose, drain) < setting(compose, "stop_grace_period")
    pause = setting(manifests, "seconds")
    assert pause + setting(manifests, drain) < setting(manifests, "terminationGracePeriodSeconds")


def test_compose_has_the_hosts_that_haproxy_expects():
    command = ["docker-compose", "-f", DEPLOY / "compose.yaml", "config", "--services"]
    services = run(*command, env={"STORE_PASSWORD": "never-started"}).split()
    hosts = re.findall(r"REPLICA_\d-([\w-]+):", (DEPLOY / "haproxy.cfg").read_text())
    assert set(services) == {"balancer", "minio", *hosts}


def test_the_image_context_is_a_whole_package(tmp_path):
    patterns = re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        if path.is_dir():
            shutil.copytree(path, tmp_path / path.relative_to(ROOT))
        else:
            shutil.copy(path, tmp_path)
    packages = json.loads(run("cargo", "metadata", "--no-deps", cwd=tmp_path))["packages"]
    [package] = [package for package in packages if package["name"] == "rungs"]
    assert ["bin"] in [target["kind"] for target in package["targets"]]


def test_the_server_knows_every_setting():
    text = "".join(path.read_text() for path in DEPLOY.rglob("*") if path.is_file())
    used = set(re.findall(r"RUNGS_[A-Z_]+", text))
    assert "RUNGS_STORE" in used
    assert used <= set(re.findall(r"RUNGS_[A-Z_]+", run(BINARY, "serve", "--help")))


def test_every_pin_is_the_crates_version():
    manifest = (ROOT / "Cargo.toml").read_text()
    [version] = re.findall(r'^version = "(.+)"$', manifest, re.MULTILINE)
    assert set(re.findall(r'version = "=(.+?)"', manifest)) == {version}
    for folder in ["kubernetes", "kubernetes/jobs"]:
        images = re.findall(r"image: (\S+)", run("kubectl", "kustomize", DEPLOY / folder))
        assert set(images) == {f"rungs:{version}"}
    changelog = (ROOT / "CHANGELOG.md").read_text()
    assert re.findall(r"^## (.+)$", changelog, re.MULTILINE)[0] == version


def test_only_readiness_waits_for_the_store(manifests):
    probes = dict(re.findall(r"(\w+)Probe:\n((?: {10}.*\n)+)", manifests))
    assert {kind: "service: liveness" in probe for kind, probe in probes.items()} == {
        "liveness": True,
        "readiness": False,
    }
