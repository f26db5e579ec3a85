"""What the plugin sets up in a real Moodle, and how far its token reaches."""

import shutil

import requests

from lti.models import CourseLink, Platform
from tests.moodle.moodle import needs_moodle
from tests.moodle.samples import EXPERIMENT
from tests.moodle.throwaway import php, web_root
from tests.support.clients.school import answers_of

pytestmark = needs_moodle


def tools(moodle):
    return moodle.rows("SELECT clientid, state, coursevisible FROM {lti_types}")


def test_a_site_that_was_connected_by_hand_keeps_its_tool_and_courses(without_plugin, moodle):
    school = without_plugin
    platform, by_hand = school.platform, school.token
    assert school.check()["The Moodle plugin"][0] == "Not tried"
    school.connect_plugin()
    assert (school.platform, tools(moodle)) == (platform, [(platform.client_id, "1", "2")])
    assert school.token != by_hand
    assert moodle.do("has_privacy_provider")
    school.launch(school.tess)
    assert CourseLink.objects.get().course == school.ours
    assert {verdict for verdict, _ in school.check().values()} == {"Works"}, school.check()


def test_pasting_again_is_harmless(with_plugin, moodle):
    school, admin = with_plugin, with_plugin.course.admin
    first, before = school.token, tools(moodle)
    assert "are connected" in moodle.paste(admin, school.invitation)
    assert "wrong, used or expired" in moodle.paste(admin, f"{school.invitation}x")
    assert "not an invitation link" in moodle.paste(admin, "essaygrade")
    assert "functions" in moodle.call(school.token, "core_webservice_get_site_info")
    school.connect_plugin()
    assert (tools(moodle), Platform.objects.count()) == (before, 1)
    assert moodle.call(first, "core_webservice_get_site_info")["errorcode"] == "invalidtoken"
    assert {verdict for verdict, _ in school.check().values()} == {"Works"}, school.check()
    assert (
        moodle.session(school.tess).get(f"{moodle.url}/local/essaygrade/connect.php").status_code
        != 200
    )


def test_the_token_reaches_only_courses_that_have_the_activity(with_plugin, moodle):
    school, course = with_plugin, moodle.add_course()
    quiz = moodle.do("quiz", course=course.id, name="Quiz", questions={"plan": EXPERIMENT})
    files = {"plan.txt": "Soak a potato."}
    sat = {"user": course.ada, "answers": {"plan": "See it."}, "files": files}
    attempt = moodle.do("attempt", quiz=quiz["id"], **sat)
    handed_in = [{"user": course.ada, "files": files}]
    essay = moodle.do("assignment", course=course.id, name="Essay", submissions=handed_in)
    seen = moodle.review(course.ada, attempt).page
    own = moodle.page(course.ada, f"/mod/assign/view.php?id={essay['cmid']}")
    links = [page.select_one("a[href*='plan.txt']")["href"] for page in (seen, own)]
    token = school.token

    def downloads():
        urls = (link.replace("/pluginfile.php", "/webservice/pluginfile.php") for link in links)
        return [requests.post(url, {"token": token}).text == "Soak a potato." for url in urls]

    def reads():
        calls = [
            ("local_essaygrade_get_quiz_attempts", {"quizid": quiz["id"], "answers": 1}),
            ("mod_quiz_get_attempt_review", {"attemptid": attempt}),
            ("mod_assign_get_submissions", {"assignmentids[0]": essay["id"]}),
        ]
        found = ["plan.txt" in str(moodle.call(token, name, **form)) for name, form in calls]
        for name in ("gradereport_user_get_grade_items", "core_enrol_get_enrolled_users"):
            found.append("Okafor" in str(moodle.call(token, name, courseid=course.id)))
        return found

    assert reads() + downloads() == [False] * 7
    activity = moodle.do("add_tool", course=course.id, client=school.platform.client_id)
    assert reads() + downloads() == [True] * 7
    copy = moodle.do("copy_course", course=course.id)
    listed = moodle.call(token, "mod_quiz_get_quizzes_by_courses", **{"courseids[0]": copy})
    assert [one["name"] for one in listed["quizzes"]] == ["Quiz"]
    moodle.do("delete_activity", cmid=activity)
    assert downloads() + reads() == [False] * 7


def test_an_assignment_is_graded_with_the_plugins_token(with_plugin, moodle):
    school = with_plugin
    handed_in = [{"user": school.ada, "files": {"essay.txt": "Water leaves the cell."}}]
    settings = {"markingworkflow": 1, "markingallocation": 1}
    given = {"name": "Essay", "settings": settings, "submissions": handed_in}
    moodle.do("assignment", course=school.id, **given)
    assessment = school.pull("Essay")
    assert answers_of(assessment).get().text == "Water leaves the cell."
    school.mark(assessment, school.ada, 15)
    assert school.release(assessment, "released").state(school.ada) == "Released"
    assert school.grades(school.ada) == {"Essay": "15.00", "Course total": "15.00"}


def test_uninstalling_leaves_no_way_in(with_plugin, moodle):
    token = with_plugin.token
    script = moodle.code / "admin/cli/uninstall_plugins.php"
    php(script, "--plugins=local_essaygrade", "--run")
    shutil.rmtree(web_root(moodle.code) / "local/essaygrade")
    php(moodle.code / "admin/cli/upgrade.php", "--non-interactive", "--allow-unstable")
    assert moodle.call(token, "core_webservice_get_site_info")["errorcode"] == "invalidtoken"
    left = [
        "{role} WHERE shortname LIKE 'essaygrade%'",
        "{user} WHERE username LIKE 'essaygrade%' AND deleted = 0",
        "{external_services} WHERE shortname = 'local_essaygrade'",
    ]
    assert [moodle.rows(f"SELECT id FROM {where}") for where in left] == [[], [], []]
