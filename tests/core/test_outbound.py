"""Addresses that must never be called are only ever judged here, not tried."""

import ssl

import pytest
import trustme

from essaygrade.core.outbound import (
    Client,
    Credential,
    NoAnswer,
    OutboundError,
    TooLarge,
    Uncertain,
    is_allowed,
    origin_of,
)
from tests.support.lms import faults
from tests.support.lms.messages import Reply
from tests.support.lms.server import Server


@pytest.fixture
def server(db):
    with Server() as server:
        server.route("GET POST", "/ok", lambda request: {"ok": True})
        yield server


@pytest.fixture
def client():
    return Client(private_network=True, retries=True)


@pytest.mark.parametrize(
    ("address", "by_default", "when_widened"),
    [
        ("93.184.216.34", True, True),
        ("2606:2800:220:1::1", True, True),
        ("10.1.2.3", False, True),
        ("100.64.0.1", False, True),
        ("127.0.0.1", False, True),
        ("::1", False, True),
        ("::ffff:192.168.0.1", False, True),
        ("169.254.0.1", False, False),
        ("::ffff:169.254.0.1", False, False),
        ("fe80::1", False, False),
        ("0.0.0.0", False, False),
    ],
)
def test_the_address_policy(address, by_default, when_widened):
    assert (is_allowed(address, False), is_allowed(address, True)) == (by_default, when_widened)


def test_an_origin_is_the_one_that_a_request_would_reach():
    assert origin_of("HTTPS://LMS.example:443/a?b") == "https://lms.example"
    assert origin_of("https://lms.example:8443") == "https://lms.example:8443"
    assert origin_of("https://lms.example\\@other.example/") == "https://lms.example"
    for odd in ("https://lms.example@other.example/", "file:///etc", "lms.example", "http://[", ""):
        assert origin_of(odd) == ""


def test_by_default_neither_plain_http_nor_a_name_for_a_private_address_is_called(server):
    strict = Client(private_network=False, retries=False)
    with pytest.raises(OutboundError, match="does not use HTTPS"):
        strict.request("GET", f"{server.url}/ok")
    with pytest.raises(OutboundError, match="not a public address"):
        strict.request("GET", server.url.replace("http://127.0.0.1", "https://localhost"))
    assert server.log == []


def test_certificates_are_checked_against_the_host_name(client, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(context)
    with Server("localhost", context) as server, authority.cert_pem.tempfile() as bundle:
        with pytest.raises(OutboundError, match="certificate"):
            client.request("GET", server.url)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", bundle)
        assert client.request("GET", server.url).status == 404
        with pytest.raises(OutboundError, match="certificate"):
            client.request("GET", server.url.replace("localhost", "127.0.0.1"))


@pytest.mark.parametrize("status", [302, 307])
def test_a_credential_goes_to_its_own_host_only(client, server, status):
    credential = Credential(server.url, "secret", {"token": "secret"})
    with Server() as other:
        other.route("GET POST", "/ok", lambda request: {"ok": True})
        moved = Reply("", status, {"Location": f"{other.url}/ok"})
        server.route("POST", "/moved", lambda request: moved)
        for url in (f"{server.url}/moved", f"{other.url}/ok"):
            assert client.request("POST", url, credential, repeatable=True).is_ok
    assert [(one.bearer, one.body) for one in server.log] == [("secret", b"token=secret")]
    assert [("secret" in str(one.headers), one.body) for one in other.log] == [(False, b"")] * 2


def test_only_what_is_safe_to_repeat_is_repeated(client, server):
    server.inject(faults.fail_after(), times=1)
    assert client.request("GET", f"{server.url}/ok").is_ok
    server.inject(faults.throttle(), times=1), server.inject(faults.fail_after(), times=1)
    with pytest.raises(Uncertain):
        client.request("POST", f"{server.url}/ok")
    assert [one.method for one in server.log] == ["GET", "GET", "POST", "POST"]


def test_a_link_or_a_token_that_cannot_be_used_is_refused_in_words(client, server):
    server.route("GET", "/moved", lambda request: Reply("", 302, {"Location": "http://["}))
    with pytest.raises(OutboundError, match="not a valid"):
        client.request("GET", f"{server.url}/moved")
    with pytest.raises(OutboundError, match="cannot be sent"):
        client.request("GET", f"{server.url}/ok", Credential(server.url, "“token”"))


def test_silence_and_excess_end_in_errors_that_quote_no_url(client, server, settings):
    settings.LMS_TIMEOUT = 0.1
    server.inject(faults.delay(0.5), times=1)
    with pytest.raises(NoAnswer) as silence:
        client.request("POST", f"{server.url}/ok?verifier=secret")
    assert "secret" not in str(silence.value)
    settings.LMS_TIMEOUT = 5
    with pytest.raises(TooLarge):
        client.request("GET", f"{server.url}/ok", limit=5)
