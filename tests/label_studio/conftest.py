import os
from pathlib import Path

import pytest

from annotation.label_studio.connection import connect
from tests.support.label_studio import label_studio


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    # A home that is used again saves the minutes that Label Studio takes to build its database.
    home = os.environ.get("TEST_LABEL_STUDIO_HOME") or tmp_path_factory.mktemp("studio") / "home"
    with label_studio(Path(home)) as studio:
        yield studio


@pytest.fixture(scope="session")
def ann(studio):
    return studio.sign_up("ann")


@pytest.fixture(scope="session")
def bo(studio):
    return studio.sign_up("bo")


@pytest.fixture
def owner(studio, transactional_db):
    """With the site connected. Jobs renew their claims from a thread, so nothing is rolled back."""
    connect(studio.url, studio.owner.token, private_network=True)
    return studio.owner
