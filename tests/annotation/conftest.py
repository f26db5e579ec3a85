import pytest

from annotation.models import Project, Server
from annotation.workflow.sending import send_for_annotation
from essaygrade.jobs.models import Job
from tests.support.samples.research import Desk


@pytest.fixture
def server(db):
    """It is never called. Syncs are tested against a real one, in tests/label_studio."""
    return Server.objects.create(url="https://studio.test", private_network=False)


@pytest.fixture
def project(share, server):
    dataset = share()
    send_for_annotation(dataset)
    Job.objects.all().delete()
    Project.objects.update(must_send=False)
    dataset.project.refresh_from_db()
    return dataset.project


@pytest.fixture
def desk(project):
    return Desk(project)


@pytest.fixture
def agreed(desk):
    """Two annotators have given every essay the same labels."""
    desk.submit_all(1).submit_all(2).sync()
    return desk.project
