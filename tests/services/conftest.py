from contextlib import ExitStack

import pytest

from tests.support.deployment import Site
from tests.support.services import postgresql_server


@pytest.fixture(scope="module")
def database_server():
    with postgresql_server() as server:
        yield server


@pytest.fixture
def site(database_server, tmp_path):
    with ExitStack() as stack:
        yield Site(tmp_path, stack, database_server)
