import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F
from django.test import Client

from essaygrade.courses.api import create_local_user
from essaygrade.operations.models import SignInAttempt
from tests.support.clients.pages import html

PASSWORD = "correct horse battery"
WRONG, SIGNED_IN, LIMITED = 200, 302, 429


@pytest.fixture(autouse=True)
def _tess(db):
    create_local_user("tess", PASSWORD)


def reply(password="wrong", name="tess", address="192.0.2.1", browser=None):
    form = {"username": name, "password": password}
    return (browser or Client()).post("/sign-in", form, REMOTE_ADDR=address)


def attempt(*args, **options):
    return reply(*args, **options).status_code


def guess_from_many_addresses():
    assert [attempt(address=f"198.51.100.{one}") for one in range(21)] == [WRONG] * 20 + [LIMITED]


def let_pass(minutes):
    SignInAttempt.objects.update(made_at=F("made_at") - timedelta(minutes=minutes))


@pytest.mark.parametrize("name", ["tess", "nobody"])
def test_the_sixth_try_is_told_how_long_to_wait(name):
    assert [attempt(name=name) for _ in range(5)] == [WRONG] * 5
    let_pass(8)
    refused = reply(PASSWORD, name)
    assert refused.status_code == LIMITED
    assert "Try again in 7 minutes" in html(refused).main.text
    assert 360 < int(refused["Retry-After"]) <= 420
    assert "essaygrade_session" not in refused.cookies


def test_refused_tries_do_not_lengthen_the_wait():
    for _ in range(5):
        attempt()
    let_pass(14)
    assert {attempt() for _ in range(6)} == {LIMITED}
    let_pass(1)
    assert attempt(PASSWORD) == SIGNED_IN
    assert not SignInAttempt.objects.exists()


def test_one_stranger_locks_out_only_their_own_address():
    assert [attempt() for _ in range(25)].count(WRONG) == 5
    assert attempt(PASSWORD, address="192.0.2.2") == SIGNED_IN
    assert attempt(PASSWORD) == LIMITED


def test_no_stranger_locks_out_a_browser_that_has_signed_in(client):
    assert attempt(PASSWORD, browser=client) == SIGNED_IN
    client.post("/sign-out")
    guess_from_many_addresses()
    assert attempt(PASSWORD) == LIMITED
    assert attempt(PASSWORD, browser=client) == SIGNED_IN
    assert [attempt(browser=client) for _ in range(6)] == [WRONG] * 5 + [LIMITED]


def test_a_browser_is_known_only_to_its_own_account(client):
    create_local_user("mal", PASSWORD)
    attempt(PASSWORD, "mal", browser=client)
    [own] = [cookie for name, cookie in client.cookies.items() if "known" in name]
    [name] = [name for name in reply(PASSWORD).cookies if "known" in name]
    client.cookies[name] = own.value
    guess_from_many_addresses()
    assert attempt(PASSWORD, browser=client) == LIMITED


def test_one_address_cannot_try_every_name_even_between_sign_ins():
    for one in range(50):
        assert attempt(PASSWORD) == SIGNED_IN
        assert attempt(name=f"user{one}") == WRONG
    assert attempt(name="another") == LIMITED


def test_other_spellings_of_a_name_or_network_count_as_one():
    names = ["tess", " tess", "tess\t", "ｔess", "teｓs", "tess"]
    tried = [attempt(name=name, address=f"2001:db8::{one}") for one, name in enumerate(names)]
    assert tried == [WRONG] * 5 + [LIMITED]
    assert attempt(address="2001:db8:0:1::1") == WRONG


def test_neither_a_name_nor_an_address_is_stored():
    assert attempt(name="my password\0" * 500) == WRONG
    stored = str(list(SignInAttempt.objects.values()))
    assert "account" in stored and "password" not in stored and "192.0" not in stored


@pytest.mark.django_db(transaction=True)
def test_guesses_sent_at_once_get_no_more_tries():
    def guess(_):
        try:
            return attempt()
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        tried = list(pool.map(guess, range(12)))
    assert tried.count(WRONG) <= 5 and set(tried) <= {WRONG, LIMITED}


def test_an_administrator_unlocks_an_account_and_its_link_makes_the_browser_known(client):
    guess_from_many_addresses()
    attempt(name="nobody")
    call_command("unlock", "tess", "--link", stdout=(output := io.StringIO()))
    assert "forgotten: 20" in output.getvalue()
    link = output.getvalue().split()[-1].partition(":8000")[2]
    assert [client.get(link).url for _ in range(2)] == ["/", "/sign-in"]
    assert attempt(PASSWORD) == SIGNED_IN

    guess_from_many_addresses()
    assert attempt(PASSWORD, browser=client) == SIGNED_IN

    call_command("unlock", stdout=output)
    assert not SignInAttempt.objects.exists()
    with pytest.raises(CommandError, match="no active local account"):
        call_command("unlock", "Tess")
