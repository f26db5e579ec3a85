"""Two years of a course without an LMS. The second starts from the first."""

from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from essaygrade.answers.api import create_assessment
from essaygrade.answers.records import QuestionRecord
from essaygrade.courses.api import create_course, create_local_user
from essaygrade.courses.models import Role
from essaygrade.grading.api import Passage, merge_questions
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.decisions.questions import change_options, change_question
from essaygrade.grading.decisions.redo import redo
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.double_marking.marking import give_second_mark
from essaygrade.grading.double_marking.sample import ask_for_second_marks
from essaygrade.grading.essays.arguments import create_argument, decide
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.grading.essays.naming import dismiss
from essaygrade.grading.models import FULL
from essaygrade.grading.short_answers.looking_over import Verdict, look_over
from essaygrade.grading.short_answers.moves import place_answers
from essaygrade.grading.short_answers.rubric_items import create_item
from essaygrade.grading.team.graders import set_local_grader
from essaygrade.grading.team.splitting import split_by_share
from tests.stored import PASSWORD, clock_at
from tests.support.clients.criteria import CriteriaPage, rate
from tests.support.clients.next_year import StartPage, ids
from tests.support.clients.pages import UploadPage, client_for, run_queued_jobs
from tests.support.clients.privacy import StudentPage
from tests.support.clients.regrades import OwnPage, RequestPage, SharePage, allow_requests
from tests.support.samples.classes import CARS_ESSAYS, SEASONS, SEASONS_ANSWERS, SEASONS_REFERENCE
from tests.support.samples.documents import as_scan
from tests.support.samples.questions import add_question

ANSWERS = {
    "ivy": SEASONS_ANSWERS["ada"],
    "jon": "It is the tilt.",
    "kim": SEASONS_ANSWERS["cy"],
    "lea": "The days are longer.",
    "max": SEASONS_ANSWERS["ada"],
    "ned": SEASONS_ANSWERS["ben"],
    "quixwold": "Wombats dig burrows to keep cool.",
}
ESSAYS = {"ivy": CARS_ESSAYS["cy"], "jon": CARS_ESSAYS["ben"], "kim": CARS_ESSAYS["dee"]}


def fill():
    lena = create_local_user("lena", PASSWORD, "Lena Lecturer")
    with clock_at(timezone.now() - timedelta(days=340)):
        grade_last_year(lena, create_course("Geography, last year", lena))
    course, teacher = create_course("Geography", lena), client_for(lena)
    create_local_user("ann", PASSWORD, "Ann Assistant")
    ann = set_local_grader(lena, course, "ann", Role.ASSISTANT)

    short, essay = add_questions(course, ANSWERS, ESSAYS)
    StudentPage(teacher, course, "quixwold").erase()
    run_queued_jobs()
    for question in (short, essay):
        assert StartPage(teacher, question.assessment).take()
    grade_short_answers(lena, ann.memberships.get(), short)
    grade_essays(lena, teacher, essay)
    upload_files(lena, teacher, course)
    merge_versions(lena, course)
    links = release(teacher, short)
    run_queued_jobs()
    return links


def add_questions(course, answers, essays):
    settings = {"text": SEASONS, "references": [SEASONS_REFERENCE], "max_points": 3}
    short = add_question(course, "short", answers, create_assessment(course, "Seasons"), **settings)
    essay = add_question(course, "essay", essays, create_assessment(course, "Cars"), max_points=6)
    return short, essay


def passage(question, student, words):
    answer = question.answers.get(student__key=student)
    start = answer.text.index(words)
    return Passage(answer.pk, start, start + len(words))


def scale(lena, question, most):
    question.refresh_from_db()
    same = question.key, question.label, question.text, question.kind
    record = QuestionRecord(*same, Decimal(most), tuple(question.references))
    change_question(lena, question, record, scales=True)


def grade_last_year(lena, course):
    answers = {key: SEASONS_ANSWERS[key] for key in ("ada", "ben", "cy")}
    short, essay = add_questions(course, answers, {"ada": CARS_ESSAYS["ada"]})
    run_queued_jobs()
    tilt = create_item(lena, short, "Names the tilt", Decimal(1))
    direct = create_item(lena, short, "Sunlight is more direct", Decimal(1))
    mark_answers(lena, short, [ids(short)["ada"]], None, items=[tilt.pk, direct.pk])
    mark_answers(lena, short, [ids(short)["ben"]], None, items=[tilt.pk])
    mark_answers(lena, short, [ids(short)["cy"]], Decimal(0))
    air = create_argument(lena, essay, "Cleaner air", Decimal(2))
    decide(lena, air, [passage(essay, "ada", "Exhaust fumes pollute the air")], True)
    mark_essay(lena, essay, ids(essay)["ada"], None)
    run_queued_jobs()


def grade_short_answers(lena, ann, question):
    """Scaled from 3 to 4, each item is worth 1.33 and the two 2.67. Max's is left to be read."""
    pk, items = ids(question), [*question.rubric_items.values_list("pk", flat=True)]
    change_options(lena, question, note="Day length alone earns half.")
    split_by_share(question, {lena.memberships.get(course=ann.course).pk: 1, ann.pk: 2})
    mark_answers(lena, question, [pk["ivy"]], None, "Both parts.", items=items)
    scale(lena, question, 4)
    ask_for_second_marks(lena, question, 1, [ann.pk])
    give_second_mark(ann, question, pk["ivy"], Decimal("3.5"), Decimal(4), "Nearly full.")
    place_answers(lena, question, [pk["lea"]], pk["kim"])
    look_over(lena, question, [Verdict([pk["max"]], (Decimal(4), ()), None)])
    mark_answers(ann.user, question, [pk["kim"]], Decimal(0))
    mark_answers(ann.user, question, [pk["lea"]], Decimal(2))
    mark_answers(lena, question, [pk["jon"]], FULL)
    undo(lena, question)
    redo(lena, question)


def grade_essays(lena, teacher, question):
    """Scaled from 6 to 10. Kim's mark has been undone, and waits to be redone."""
    CriteriaPage(teacher, question).add("Structure", {"Loose": 1, "Tight": 2})
    CriteriaPage(teacher, question).add("Style", 2)
    ivy = question.answers.get(student__key="ivy")
    decide(lena, question.arguments.get(), [passage(question, "ivy", "Polluted air")], True)
    rate(teacher, ivy, "Structure", "Tight", remark="Every part in its place.")
    rate(teacher, ivy, "Style", 1)
    mark_essay(lena, question, ivy.pk, None)
    shops = {"ivy": "Small shops will lose", "kim": "Shops are going to lose"}
    dismiss(lena, question, [passage(question, *one) for one in shops.items()])
    scale(lena, question, 10)
    mark_essay(lena, question, ids(question)["kim"], Decimal(3))
    undo(lena, question)


def upload_files(lena, teacher, course):
    files = {"ivy.pdf": as_scan(), "jon.txt": "Jään alla on vettä.".encode()}
    page = UploadPage(teacher, course, files).change({"assessment": "new", "title": "Field notes"})
    assert page.store(), page.text
    question = course.assessments.get(title="Field notes").questions.get()
    mark_answers(lena, question, [ids(question)["ivy"]], Decimal(1), "Read from the scan.")


def merge_versions(lena, course):
    versions = create_assessment(course, "Two versions")
    kept = add_question(course, "short", {"ivy": "Ice."}, versions, text="What?", max_points=10)
    other = add_question(course, "short", {"jon": "Snow."}, versions, text="What?", max_points=4)
    mark_answers(lena, other, [ids(other)["jon"]], Decimal(3))
    merge_questions(lena, kept, other)


def release(teacher, question):
    """Kim's request has been answered, Lea's waits, and Jon's link is revoked."""
    assessment = question.assessment
    links = SharePage(teacher, assessment).release().links()
    allow_requests(teacher, assessment)
    OwnPage.by_link(links["kim"]).ask("I meant the <angle>.")
    request = RequestPage(teacher, question.answers.get(student__key="kim"))
    request.press("change", points="0,5", reply="Half a point for that.")
    page = SharePage(teacher, assessment).release()
    page.press(page.row("jon").select_one("[name=revoke]"))
    OwnPage.by_link(links["lea"]).ask("Longer days follow from the tilt.")
    return links
