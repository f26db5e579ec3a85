"""Connecting to a Label Studio, which a small server stands in for."""

import pytest

from annotation.label_studio.connection import connect
from annotation.models import Server as Connected
from essaygrade.core.errors import Refused
from tests.support.lms.server import Server


def test_a_server_that_anyone_can_join_is_refused(db):
    with Server() as studio:
        studio.route("GET", "/api/current-user/whoami", lambda _: {"email": "ann@uni.test"})
        studio.route("GET", "/user/login/", lambda _: '<a href="/user/signup">Sign up</a>')
        with pytest.raises(Refused, match="can sign up"):
            connect(studio.url, "a" * 40, private_network=True)
        assert not Connected.objects.exists()

        studio.route("GET", "/user/login/", lambda _: "<form>Log in</form>")
        assert connect(studio.url, "a" * 40, private_network=True).account == "ann@uni.test"
