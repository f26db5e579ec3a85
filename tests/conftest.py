import os
from functools import cache
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import dramatiq
import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.urls import reverse

from essaygrade.analysis.second_stage import cross_encoding
from essaygrade.answers.models import Question
from essaygrade.courses.api import create_course
from essaygrade.courses.models import User
from essaygrade.jobs.models import Job
from ml.encoders.quantised import QuantisedBert
from ml.entailment import load_cross_encoder
from tests.support.clients.pages import UploadPage, client_for, run_queued_jobs
from tests.support.samples import classes, research
from tests.support.stand_in import letter_reader

_encode, _vectors = QuantisedBert.encode, {}

collect_ignore = [] if os.environ.get("TEST_DATABASE_URL") else ["postgresql"]


def pytest_addoption(parser):
    parser.addoption(
        "--database-only", action="store_true", help="leave out the tests that use no database"
    )


def pytest_collection_modifyitems(config, items):
    def uses_database(item):
        # pytest-django refuses a query from any other test.
        fixtures = {"db", "transactional_db", "live_server"}
        return item.get_closest_marker("django_db") or fixtures & set(item.fixturenames)

    if config.getoption("--database-only"):
        config.hook.pytest_deselected(items=[one for one in items if not uses_database(one)])
        items[:] = filter(uses_database, items)


@pytest.fixture(autouse=True, scope="session")
def _stand_in():
    """The site's jobs read with a stand-in, here and in the processes that tests start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cross_encoding, "load_cross_encoder", letter_reader.load)
        patch.setenv("PYTHONPATH", str(Path(letter_reader.__file__).parent), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def _encode_each_text_once(request, monkeypatch):
    """The real encoder, but the site's tests share a few classes. Those of `ml` test it afresh."""
    if not request.path.is_relative_to(Path(__file__).with_name("ml")):
        monkeypatch.setattr(QuantisedBert, "encode", _cached_encode)


def _cached_encode(bert, token_ids, threads):
    keys = [tuple(one) for one in token_ids]
    if missing := [one for one in dict.fromkeys(keys) if one not in _vectors]:
        _vectors.update(zip(missing, _encode(bert, missing, threads), strict=True))
    return np.stack([_vectors[one] for one in keys]) if keys else _encode(bert, keys, threads)


@pytest.fixture(autouse=True)
def _reuse_signing_keys(monkeypatch):
    """Each test's site gets the same series of keys, since making one takes a tenth of a second."""
    numbers = count()
    made = SimpleNamespace(generate_private_key=lambda **options: _key(next(numbers), **options))
    monkeypatch.setattr("lti.protocol.keys.rsa", made)


@cache
def _key(number, **options):
    return rsa.generate_private_key(**options)


@pytest.fixture
def real_cross_encoder(monkeypatch):
    monkeypatch.setattr(cross_encoding, "load_cross_encoder", load_cross_encoder)


@pytest.fixture(autouse=True)
def _empty_queue():
    yield
    dramatiq.get_broker().flush_all()


@pytest.fixture
def instructor(db):
    return User.objects.create(username="instructor")


@pytest.fixture
def course(instructor):
    return create_course("Biology", instructor)


@pytest.fixture
def teacher(instructor):
    """The instructor's browser."""
    return client_for(instructor)


@pytest.fixture
def load(teacher, course):
    """Upload a file as the instructor, analyse it, and return the newest question."""

    def load(content, kind=None):
        page = UploadPage(teacher, course, content)
        assert page.store({page.field(0, "kind"): kind} if kind else None), page.text
        run_queued_jobs()
        return Question.objects.last()

    return load


@pytest.fixture
def quiz(load):
    return load(
        classes.class_csv(classes.SEASONS, classes.SEASONS_ANSWERS, classes.SEASONS_REFERENCE)
    )


@pytest.fixture
def essay(load):
    return load(classes.class_csv(classes.CARS, classes.CARS_ESSAYS, max_points=5), "essay")


@pytest.fixture
def share(teacher, course, researcher):
    """Upload a file without analysing it, allow research use, and return the dataset."""

    def share(content=None, kind="essay", **terms):
        page = UploadPage(teacher, course, content or research.class_file())
        assert page.store({page.field(0, "kind"): kind}), page.text
        Job.objects.filter(kind="analysis").delete()
        question = Question.objects.last()
        named = list(User.objects.filter(is_researcher=True).values_list("pk", flat=True))
        form = {"questions": question.pk, "licence": "CC BY 4.0", "researchers": named}
        form |= {"consent": "By a form in the first week."} | terms
        teacher.post(reverse("allow-research", args=[course.pk]), form)
        return question.share.dataset

    return share


@pytest.fixture
def researcher(db):
    """A researcher's browser."""
    return client_for(User.objects.create(username="researcher", is_researcher=True))
