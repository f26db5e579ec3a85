"""The course in Moodle, since 0.2.0."""

from essaygrade.core.encryption import decrypt
from essaygrade.courses.models import User
from essaygrade.grading.release.totals import FinalGrades
from essaygrade.grading.team.shares import share_of
from lti.models import Platform
from tests.stored.checks.looking import check_words, question_in, totals
from tests.support.clients.pages import (
    client_for,
    question_url,
)
from tests.support.clients.regrades import assessment_url
from tests.support.clients.students import StudentsPage, show_names


def check_moodle_course():
    (essay, teacher), (quiz, _same) = question_in("Essay"), question_in("Quiz")
    ours, ada, ben = essay.assessment, "Ada Okafor", "Ben O'Neil-García"
    assert totals(teacher, ours) == {ada: "4", ben: "3", "Cy Mei Chen": "0"}
    show_names(teacher, ours.course)
    rows = StudentsPage(teacher, ours).rows
    assert rows[ada][:3] == ["4 / 6", "13.33 / 20", "Released"] and "Late by 2 days" in rows[ada][3]
    assert "Held back Their extension runs until" in rows[ben][2]
    missing = StudentsPage(teacher, ours, show="missing")
    assert "Released Tess Teacher gave the zero" in missing.rows["Cy Mei Chen"][1]
    assert "extension runs until" in missing.rows["Eve Lund"][1]
    assert [*missing.offered] == ["Dee Ray"]
    assert StudentsPage(teacher, quiz.assessment).rows[ada][:3] == ["1 / 4", "7 / 10", "Released"]
    pages = {
        question_url("criteria", essay): "These came from your LMS.",
        assessment_url("release", ours): [
            "Structure: Fair (1) Signpost <it>.",
            "state becomes “Released”",
        ],
        assessment_url("regrades", ours): "My structure is strong. Needs a reply",
        question_url("shares", essay): "By group or section In use",
    }
    check_words(teacher, pages)
    assert [one["name"] for one in essay.pulled_rubric.criteria] == ["Structure", "Style"]
    assert decrypt(Platform.objects.get(vendor="moodle").encrypted_api_secret)

    theo = User.objects.get(display_name="Theo Tutor")
    own, other = (essay.answers.get(student__name=name).pk for name in (ada, ben))
    assert share_of(theo, essay) == {own}
    opened = [client_for(theo).get(question_url("essay", essay, pk)) for pk in (own, other)]
    assert [page.status_code for page in opened] == [200, 404]


def check_extension_ends():
    """Not by a page, since by then its graders would have to launch again."""
    complete = FinalGrades(question_in("Essay")[0].assessment).complete
    scaled = {one.name: grade.total for one, grade in complete.items()}
    assert scaled["Ben O'Neil-García"] == 10
