"""A worker is killed while it sends grades to the simulated Moodle."""

import os
import subprocess
from urllib.parse import urlencode

import pytest
import requests

from tests.support.clients.pages import form_values
from tests.support.deployment import RECOVERY_SECONDS, kill, parsed, recovers
from tests.support.lms import faults
from tests.support.lms.moodle import FakeMoodle
from tests.support.lms.moodle_rest import calling
from tests.support.site import COMMAND, environment, wait_for

pytestmark = pytest.mark.services

SIZE = 20
# TEST_LMS_TIMEOUT=30 shows how long a site with the default takes.
TIMEOUT = int(os.environ.get("TEST_LMS_TIMEOUT", 5))
# Each answer is its student's number, so a mark that reached another student would show.
MARK_BY_NUMBER = """
from essaygrade.answers.models import Answer
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import mark_answers
for one in Answer.objects.filter(question__assessment__is_pulled=True):
    mark_answers(User.objects.get(is_local=False), one.question, [one.pk], int(one.text))
"""


def connect(site, lms):
    site.sql("UPDATE courses_user SET is_staff = true RETURNING id")
    platforms = f"{site.url}/lti/platforms/"
    invitation = parsed(site.post(platforms, {"private_network": "on"})).select_one("#invitation")
    assert requests.get(f"{invitation['value']}&{urlencode(lms.registration_params())}").ok
    lms.activate()
    settings = site.url + site.page(platforms).select("tbody a")[-1]["href"]
    values = form_values(site.page(settings).select_one("main form")) | {"api_secret": lms.token}
    assert "Saved." in site.post(settings, values).text


def launch(site, lms, course):
    """Returns the course's address, with the browser signed in as its teacher."""
    login = lms.login(lms.add_person("Tess Teacher", course, "teacher"), course)
    redirect = site.browser.post(f"{site.url}/lti/login", login, allow_redirects=False)
    return site.browser.post(*lms.launch_form(redirect.headers["Location"])).url


def pull_mark_and_preview(site, home):
    """Returns the form that releases."""
    form = site.page(f"{home}lms/").select_one('[aria-label="Pull Essay"]').find_parent("form")
    site.post(f"{home}lms/pull", form_values(form))
    wait_for(lambda: site.jobs("pull") == [("done", 1)])
    env = environment(site.folder / "web", **site.env)
    subprocess.run([COMMAND, "shell", "-v0", "-c", MARK_BY_NUMBER], env=env, check=True)
    [(assessment,)] = site.sql("SELECT id FROM answers_assessment WHERE is_pulled")
    release = f"{home}assessments/{assessment}/release/"
    site.post(f"{release}preview")
    wait_for(lambda: site.jobs("preview") == [("done", 1)])
    return site.page(release).select_one(".deliveries").find_parent("form")


@pytest.mark.parametrize("write", ["stored", "lost"])
def test_every_grade_arrives_once(site, write):
    """The LMS has either stored the grade that was under way, or will never do so."""
    site.env["ESSAYGRADE_LMS_TIMEOUT"] = str(TIMEOUT)
    site.serve(sentences=10)
    first = site.ready_worker("--only", "lms")

    def kill_worker(request, apply):
        if write == "stored":
            apply()
        kill(first)
        return faults.NO_REPLY

    def delivered():
        return site.sql("SELECT count(*) FROM grading_delivery WHERE state = 'delivered'")[0][0]

    with FakeMoodle() as lms:
        course = lms.add_course()
        assignment = lms.add_assignment(course)
        students = [lms.add_person(f"Student {number}", course) for number in range(SIZE)]
        for number, student in enumerate(students):
            assignment.submit(student, str(number))
        connect(site, lms)
        form = pull_mark_and_preview(site, launch(site, lms, course))
        lms.inject(kill_worker, calling("mod_assign_save_grade"), after=SIZE // 2, times=1)
        site.post(site.url + form["action"], form_values(form))
        wait_for(lambda: first.poll() is not None)
        assert (site.jobs("release"), delivered()) == ([("running", 1)], SIZE // 2)

        site.ready_worker("--only", "lms")
        # Nobody else's grade waits for the one in doubt, which is given three timeouts to land.
        recovers(lambda: delivered() >= SIZE - 1)
        most = RECOVERY_SECONDS + 3 * TIMEOUT * (write == "lost")
        recovers(lambda: site.jobs("release") == [("done", 2)], most)
        lms.settle()
        assert delivered() == SIZE
        assert [assignment.gradebook[one].value for one in students] == list(range(SIZE))
        assert [assignment.writes[one] for one in students] == [1] * SIZE
