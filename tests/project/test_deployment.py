"""The files in deploy/ and examples/: linted, and their commands run as local processes."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from benchmarks.servers import GatewayProcess, TritonProcess, free_address
from helpers.calling import TOKEN
from lexshift.client import Client, Tls, Usage

pytestmark = pytest.mark.deployment
ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
PAIR = Usage("We sat on the bank.", 14, 18), Usage("The 😀 bank closed.", 6, 10)
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


def run(*command, variables=(), **options):
    environment = ENVIRONMENT | dict(variables)
    result = subprocess.run(command, capture_output=True, text=True, env=environment, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def instructions(image, keyword):
    text = (DEPLOY / f"{image}.Dockerfile").read_text().replace("\\\n", " ")
    return re.findall(rf"^{keyword} (.*)", text, re.MULTILINE)


def container(name):
    deployment = next(yaml.safe_load_all((DEPLOY / "kubernetes" / f"{name}.yaml").read_text()))
    return deployment["spec"]["template"]["spec"]["containers"][0]


@pytest.fixture(scope="module")
def localise(tmp_path_factory, secrets):
    """Changes only what a container would provide: folders, host names and ports."""
    root = tmp_path_factory.mktemp("images")
    ports = {port: free_address().split(":")[1] for port in ("50051", "9090", "8001", "8002")}

    def localise(text, image):
        places = ports | {
            "/models": root / image,
            "/root/.cache": root / "cache",
            "/run/secrets/lexshift": secrets,
            "/run/secrets": secrets,
            "0.0.0.0": "127.0.0.1",
            "lexshift-triton:": "127.0.0.1:",
            "=triton:": "=127.0.0.1:",
        }
        return re.sub("|".join(map(re.escape, places)), lambda found: str(places[found[0]]), text)

    for image in ("gateway", "triton"):
        (export,) = [step for step in instructions(image, "RUN") if step.startswith("lexshift")]
        run("bash", "-c", localise(export, image).replace(" --gpu", ""))
    yield localise
    shutil.rmtree(root)


@pytest.fixture(scope="module")
def triton(localise):
    assert not container("triton").keys() & {"command", "args"}
    program, *flags = json.loads(localise(instructions("triton", "CMD")[0], "triton"))
    assert program == "tritonserver"
    with TritonProcess(None, localise("0.0.0.0:8001", "triton"), flags) as process:
        yield process


@contextmanager
def gateway_image(arguments, localise, tmp_path):
    assert json.loads(instructions("gateway", "ENTRYPOINT")[0]) == ["lexshift", "serve"]
    variables = shlex.split(localise(instructions("gateway", "ENV")[0], "gateway"))
    environment = os.environ | dict(each.split("=") for each in variables)
    environment["HF_HUB_CACHE"] = str(tmp_path / "empty")
    arguments = [localise(argument, "gateway") for argument in arguments]
    with GatewayProcess(*arguments, bare=True, env=environment) as gateway:
        yield gateway
    assert gateway.process.returncode == 0


@pytest.fixture(scope="module")
def expected(client):
    return pytest.approx(next(client.score_pairs([PAIR])).score, abs=0.01)


@pytest.fixture
def composed(triton, localise, tmp_path):
    service = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["gateway"]
    with gateway_image(service["command"], localise, tmp_path) as gateway:
        run(*(localise(part, "gateway") for part in service["healthcheck"]["test"][1:]))
        yield gateway.address


def test_the_files_pass_their_linters():
    run("hadolint", *DEPLOY.glob("*.Dockerfile"))
    composed = yaml.safe_load(run("docker-compose", "-f", DEPLOY / "compose.yaml", "config"))
    assert "ports" not in composed["services"]["triton"]
    manifests = sorted(DEPLOY.glob("kubernetes/*.yaml"))
    report = run("kubernetes-validate", "--strict", *manifests)
    resources = sum(len(list(yaml.safe_load_all(path.read_text()))) for path in manifests)
    assert report.count("passed for resource") == resources


def test_the_kubernetes_commands_serve_and_pass_their_probes(
    triton, localise, secrets, expected, tmp_path
):
    with gateway_image(container("gateway")["args"], localise, tmp_path) as gateway:
        with Client(
            gateway.address, tls=Tls((secrets / "ca.crt").read_bytes()), token=TOKEN
        ) as client:
            assert next(client.score_pairs([PAIR])).score == expected
            assert [model.name for model in client.list_models()] == ["base"]
        pages = ""
        for spec in map(container, ("gateway", "triton")):
            ports = {port["name"]: port["containerPort"] for port in spec["ports"]}
            for probe in (spec[f"{kind}Probe"] for kind in ("startup", "readiness", "liveness")):
                if get := probe.get("httpGet"):
                    url = localise(f"http://0.0.0.0:{ports[get['port']]}{get['path']}", "gateway")
                    pages += urllib.request.urlopen(url).read().decode()
    scaler = (DEPLOY / "kubernetes/triton.yaml").read_text()
    assert re.search(r"metric: \{ name: (\w+)", scaler)[1] in pages


def test_the_grpcurl_example(composed, secrets, expected):
    printed = run(ROOT / "examples/grpcurl.sh", composed, secrets / "ca.crt", secrets / "tokens")
    assert json.loads(printed)["results"][0]["score"] == expected


def test_the_go_example(composed, secrets, expected, tmp_path):
    package = shutil.copytree(ROOT / "examples/go", tmp_path / "src/example")
    mapping = "Mlexshift/v1/lexshift.proto=example/lexshift/v1,module=example"
    outputs = [f"--{plugin}_out={mapping}:{package}" for plugin in ("go", "go-grpc")]
    run(
        sys.executable,
        "-m",
        "grpc_tools.protoc",
        "-I",
        ROOT / "protos",
        *outputs,
        "lexshift/v1/lexshift.proto",
    )
    # Debian's packages of the gRPC modules, so that nothing is downloaded.
    offline = {"GO111MODULE": "off", "GOPATH": f"{tmp_path}:/usr/share/gocode"}
    files = (secrets / "ca.crt", secrets / "tokens")
    assert (
        float(run("go", "run", ".", composed, *files, cwd=package, variables=offline)) == expected
    )
