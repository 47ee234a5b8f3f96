"""TLS, mutual TLS and tokens, against real gateways."""

import json

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from benchmarks.servers import GatewayProcess
from helpers.calling import TOKEN
from helpers.usages import bank_pairs, marked
from lexshift.client import Client, Error, Tls
from lexshift.gateway.access import is_loopback, load_access


@pytest.fixture(scope="module")
def guarded(secrets, tiny):
    tls = ("--tls-cert", secrets / "tls.crt", "--tls-key", secrets / "tls.key")
    models = ("--bundle", tiny.folder, "--offer", "tiny")
    with GatewayProcess(*tls, "--token-file", secrets / "tokens", *models) as gateway:
        yield gateway


@pytest.fixture
def trusting(secrets):
    return Tls((secrets / "ca.crt").read_bytes())


def outcome(address, model="tiny", **options):
    with Client(address, **options) as client:
        try:
            return next(client.score_pairs(bank_pairs(1), model=model)).model.name
        except Error as error:
            return error.code


def test_a_call_needs_tls_and_a_valid_token(guarded, trusting):
    stranger = Tls(trustme.CA().cert_pem.bytes())
    assert outcome(guarded.address, tls=trusting, token=TOKEN) == "tiny"
    assert outcome(guarded.address, tls=trusting, token=TOKEN + "x") == "UNAUTHENTICATED"
    assert outcome(guarded.address, tls=trusting) == "UNAUTHENTICATED"
    assert outcome(guarded.address, tls=stranger, token=TOKEN) == "UNAVAILABLE"
    assert outcome(guarded.address, token=TOKEN) == "UNAVAILABLE"


def test_only_health_answers_without_a_token(guarded, trusting):
    credentials = grpc.ssl_channel_credentials(trusting.root_certificates)
    with grpc.secure_channel(guarded.address, credentials) as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert answer.status == answer.SERVING
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            ProtoReflectionDescriptorDatabase(channel).get_services()
    with Client(guarded.address, tls=trusting) as client, pytest.raises(Error, match="token"):
        client.list_models()


def test_a_request_gets_only_the_models_on_offer(guarded, trusting, tiny):
    for model in ("base", "FacebookAI/xlm-roberta-base", str(tiny.folder), "../tiny"):
        assert outcome(guarded.address, model, tls=trusting, token=TOKEN) == "NOT_FOUND"


def test_the_log_has_request_ids_and_no_text_token_or_path(guarded, trusting):
    with Client(guarded.address, tls=trusting, token=TOKEN) as client:
        list(client.score_pairs([(marked("my secret [diary]"),) * 2], model="tiny"))
        with pytest.raises(Error) as raised:
            client.word_change("secret", {"secret": ["secret"], "b": []}, model="secret")
    (line,) = [e for e in guarded.events("call") if e["request_id"] == raised.value.request_id]
    assert (line["method"], line["status"]) == ("WordChange", "NOT_FOUND")
    log = guarded.log.read_text()
    assert all(json.loads(line)["time"] for line in log.splitlines())
    assert [word for word in ("secret", TOKEN, "/") if word in log] == []


def test_mutual_tls_in_the_sdk_and_the_command(secrets, tiny, trusting, lexshift, tmp_path):
    tls = ("--tls-cert", secrets / "tls.crt", "--tls-key", secrets / "tls.key")
    both = ("--tls-client-ca", secrets / "ca.crt", "--token-file", secrets / "tokens")
    forged = trustme.CA().issue_cert("localhost")
    forgery = Tls(
        trusting.root_certificates,
        forged.cert_chain_pems[0].bytes(),
        forged.private_key_pem.bytes(),
    )
    (tmp_path / "pairs").write_text("word,text1,text2\nbank,a bank,the bank\n")
    with GatewayProcess(*tls, *both, "--bundle", tiny.folder) as gateway:
        assert outcome(gateway.address, tls=trusting, token=TOKEN) == "UNAVAILABLE"
        assert outcome(gateway.address, tls=forgery, token=TOKEN) == "UNAVAILABLE"
        remote = ("--server", gateway.address, "--tls-ca", secrets / "ca.crt", *tls, *both[2:])
        status, out, _ = lexshift("score", tmp_path / "pairs", "--model", "tiny", *remote)
    assert (status, tiny.revision in out) == (0, True)


@pytest.mark.parametrize(
    "address", ["gateway.invalid:1", "localhost.invalid:1", "127.0.0.1.invalid:1", "127.0.0.999:1"]
)
def test_the_sdk_never_sends_a_token_in_the_clear_to_another_host(address):
    # Refused by the constructor, which does no I/O.
    with pytest.raises(Error, match="never sent in the clear"):
        Client(address, token=TOKEN)


def test_what_counts_as_loopback():
    assert all(map(is_loopback, ["127.0.0.1:1", "127.9.9.9:1", "[::1]:1", "LOCALHOST:1"]))
    assert not any(map(is_loopback, ["0.0.0.0:1", "[::]:1", "0:1", "localhost.invalid:1"]))


def test_secure_means_encrypted_and_authenticated(secrets):
    tls, ca, tokens = (
        (secrets / "tls.crt", secrets / "tls.key"),
        secrets / "ca.crt",
        secrets / "tokens",
    )
    choices = [
        (*tls, None, None),
        (None, None, None, tokens),
        (*tls, ca, None),
        (*tls, None, tokens),
    ]
    assert [load_access(*choice).is_secure for choice in choices] == [False, False, True, True]


def test_settings_are_checked_at_start(lexshift, secrets, tmp_path):
    (tmp_path / "short").write_text("hunter2\n")
    (tmp_path / "empty").write_text("# nobody\n")
    # No command here gets as far as opening a port: each also names a model that is not there.
    for message, options in {
        "--allow-insecure": ("--listen", "0.0.0.0:0", "--token-file", secrets / "tokens"),
        "unknown model": ("--listen", "0.0.0.0:0", "--allow-insecure"),
        "--allow-open-metrics": ("--metrics-listen", "0.0.0.0:0"),
        "both --tls-cert and --tls-key": ("--tls-client-ca", secrets / "ca.crt"),
        "its unencrypted key": ("--tls-cert", secrets / "ca.crt", "--tls-key", secrets / "tls.key"),
        "16 or more": ("--token-file", tmp_path / "short"),
        "one token a line": ("--token-file", tmp_path / "empty"),
    }.items():
        status, _, err = lexshift("serve", "--offer", "absent", *options)
        assert (status, len(err.splitlines()), message in err) == (1, 1, True), err
