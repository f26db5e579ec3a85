"""Every route under a course, found from the URL configuration so that none can be forgotten."""

import re
from decimal import Decimal

import pytest
from django.apps import apps
from django.db import transaction
from django.db.models import CharField, Value
from django.db.models.functions import Cast, Concat
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from annotation.sharing.permission import allow_research
from annotation.withdrawal.students import exclude_students
from essaygrade.answers.models import Document
from essaygrade.courses.api import create_course, set_role
from essaygrade.courses.models import LogEntry, Role, User
from essaygrade.grading.audit.drawing import draw_next
from essaygrade.grading.decisions.marks import mark_group
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.grading.short_answers.rubric_items import create_item
from essaygrade.jobs.models import Job, State
from lti.models import Source
from tests.support.clients.pages import HTMX, UploadPage, client_for, question_url, run_queued_jobs
from tests.support.samples import classes
from tests.support.samples.documents import as_png

PUBLIC = {"sign-in", "sign-in/<token>", "healthz", "lti/login", "lti/launch", "lti/jwks"}
PUBLIC |= {"lti/register", "lti/canvas.json", "lti/canvas/authorised", "api/schema/", "privacy"}
PUBLIC |= {"feedback", "feedback/ask"}
PUBLIC |= {"help/<path:name>", "lti/register/moodle", "link/<token>", "forgot-password"}
PERSONAL = {"", "sign-out", "password", "email", "lti/link"}
FOR_INSTRUCTORS = (
    "upload",
    "marks.csv",
    "marks.xlsx",
    "<int:assessment_id>/delete",
    "<int:question_id>/delete",
    "settings",
    "lms/",
    "lms/pull",
    "<int:assessment_id>/pull",
    "match",
    "export",
    "release/",
    "release/preview",
    "release/arrange",
    "release/send",
    "<int:delivery_id>",
    "regrades/window",
    "share/",
    "share/links",
    "links.csv",
    "feedback.zip",
    "<int:student_id>/preview",
    "feedback.pdf",
    "<int:course_id>/rename",
    "<int:assessment_id>/rename",
    "graders",
    "graders/role",
    "graders/allow",
    "invitations/new",
    "invitations/withdraw",
    "assign",
    "assign/evenly",
    "/shares",
    "second-marks",
    "students/zeros",
    "merge-question",
    "start-new",
    "start-from",
    "criteria",
    "copy-rubric",
    "copy-rubric/file",
    "rubric.json",
    "recluster",
    "regroup",
    "rubric/scoring",
    "rubric/references",
    "rubric/split",
    "research/",
    "research/allow",
    "<int:question_id>/end",
    "research/exclude",
    "lift",
    "<int:question_id>/terms",
    "maximums",
    "audit/target",
    "masked",
    "unmask",
    "research/seed",
    "privacy/",
    "privacy/student",
    "privacy/student.zip",
    "privacy/erase",
    "privacy/readmit",
    "privacy/log",
    "privacy/log.csv",
    "privacy/keep",
    "privacy/delete",
)
OF_SHORT_ANSWERS = re.compile(r">/(groups|guided|look-over|rubric|consistency)/")
SECRETS = ("Biology", "warmer", "Bananas", "trombone", "Fumes")


def all_routes(patterns=None, prefix=""):
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            yield from all_routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


COURSE = "courses/<int:course_id>/"
ROUTES = [route for route in all_routes() if route.startswith(COURSE)]
FOR_ADMINISTRATORS = [
    route
    for route in all_routes()
    if route.startswith(("lti/platforms/", "status", "privacy/", "accounts/"))
]


@pytest.fixture
def ids(instructor, course, quiz, essay):
    answer, assessment = essay.answers.first(), essay.assessment
    answer.documents.create(name="a.png", content=as_png(), digest="0")
    Source.objects.create(assessment=assessment, course=course, requested_by=instructor)
    release = assessment.releases.create(previewed_by=instructor)
    delivery = release.deliveries.create(student=answer.student, sent_at=timezone.now())
    mark_group(instructor, essay, [essay.answers.all()[1].pk], [], Decimal(1))
    contested = {"points": "1", "out_of": "5", "feedback": ""}
    answer.regrade_requests.create(contested=contested, reason="Fumes")
    exclude_students(instructor, course, [answer.student])
    allow_research(instructor, essay, "Biology")
    return {
        "name_id": course.masked_names.create(text="Fumes").pk,
        "student_id": answer.student_id,
        "exclusion_id": course.exclusions.get().pk,
        "other_answer_id": essay.answers.all()[2].pk,
        "member_id": course.memberships.get().pk,
        "draw_id": draw_next(instructor, assessment).pk,
        "item_id": create_item(instructor, quiz, "Tilted", Decimal(1)).pk,
        "criterion_id": essay.criteria.create(name="Bananas", points=1).pk,
        "other_argument_id": create_argument(instructor, essay, "Shops", Decimal(1)).pk,
        "delivery_id": delivery.pk,
        "course_id": course.pk,
        "assessment_id": essay.assessment_id,
        "question_id": essay.pk,
        "quiz_id": quiz.pk,
        "number": 0,
        "cluster_id": essay.analysis.clusters.first().pk,
        "argument_id": create_argument(instructor, essay, "Fumes", Decimal(1)).pk,
        "answer_id": essay.answers.first().pk,
        "short_answer_id": quiz.answers.first().pk,
    }


def url_of(route, ids):
    named = ids | {"question_id": ids["quiz_id"]} if OF_SHORT_ANSWERS.search(route) else ids
    query = f"?essay={ids['other_answer_id']}&answers={ids['short_answer_id']}"
    query = query if re.search("ranking|others|predicted", route) else ""
    query = f"?record=student-{ids['student_id']}" if route.endswith("privacy/student") else query
    return "/" + re.sub(r"<int:(\w+)>", lambda found: str(named[found[1]]), route) + query


def attempts(client, route, ids):
    """A GET, and a POST that any of the forms would accept."""
    url = url_of(route, ids)
    form = {"action": "save", "points": "1", "name": route, "verdict": "confirm"}
    form |= {"answers": ids["short_answer_id"], "cluster": ids["cluster_id"]}
    form |= {"passages": f"{ids['answer_id']}-0-5", "ticked": f"{ids['answer_id']}-0-5"}
    form |= {"text": "Bananas", "title": "Biology", "matching": "terms", "fineness": "1"}
    form |= {"item": ids["item_id"], "target": ids["other_argument_id"]}
    form |= {"username": "instructor", "role": "instructor", "graders": ids["member_id"]}
    form |= {"to": "own", "licence": "Biology", "questions": ids["quiz_id"]}
    form |= {"students": ids["student_id"], "names": "Biology", "consent": "Biology"}
    form |= {"maximum": f"{ids['question_id']} 5"}
    if "audit/target" in route:
        form["target"] = "10"
    if "look-over/confirm" in route:
        form |= {"lines": "1", "answers-1": ids["short_answer_id"]}
        form |= {"offered-1": "2.00:", "given-1": "0.00:"}
    form |= {"earlier": ids["assessment_id"]} if "start-new" in route else {}
    form |= {"criterion": ids["criterion_id"]}
    if "privacy/" in route:
        form |= {"record": f"student-{ids['student_id']}", "understood": "on", "typed": "Biology"}
    if "audit/" in route or "assign" in route:
        form |= {"draw": ids["draw_id"], "ticked": []}
    return [client.get(url, headers=HTMX), client.post(url, form, headers=HTMX)]


def stored():
    ours = [model for model in apps.get_models() if not model.__module__.startswith("django")]
    return {model: list(model.objects.order_by("pk").values()) for model in ours}


def assert_shut_out(client, routes, ids, statuses):
    before = stored()
    for route in routes:
        for response in attempts(client, route, ids):
            assert response.status_code in statuses, route
            assert not any(secret in response.content.decode() for secret in SECRETS), route
    assert stored() == before


def member(course, role):
    user = User.objects.create(username=role)
    set_role(course, user, role)
    return client_for(user)


def test_every_route_is_accounted_for():
    # tests/annotation/test_access.py tries these.
    research = {route for route in all_routes() if route.startswith(("research/", "api/v1/"))}
    assert set(all_routes()) - set(ROUTES) - research == PUBLIC | PERSONAL | set(FOR_ADMINISTRATORS)


def test_only_an_administrator_opens_the_lms_connections(teacher, ids):
    assert_shut_out(teacher, FOR_ADMINISTRATORS, ids | {"platform_id": 1, "account_id": 1}, {403})


def each_route_afresh():
    """The routes, with whatever each one changed rolled back before the next."""
    for route in ROUTES:
        with transaction.atomic():
            yield route
            transaction.set_rollback(True)


def test_the_attempts_do_work_for_the_instructor_and_files_and_names_are_logged(
    teacher, course, ids
):
    course.students.update(name="Väinö Secret")
    # Or an entry from the fixture's uploads would stand for this sitting.
    LogEntry._base_manager.all().delete()
    refused, logged = {}, {}
    for route in each_route_afresh():
        responses = attempts(teacher, route, ids)
        if any(is_file(one) or b"Secret" in one.content for one in responses):
            logged[route.removeprefix(COURSE)] = LogEntry.objects.exists()
        if not {200, 302} & {one.status_code for one in responses}:
            refused[route] = " ".join(one.text for one in responses)
    assert {"privacy/student", "privacy/student.zip", "privacy/log.csv"} < logged.keys()
    assert [route for route in logged if not logged[route]] == []
    # These let the instructor in, and then say that the course has no LMS or what else is amiss.
    explained = re.compile(
        "from an LMS|(newer|since the) preview|suggestions have ch|Question: This|nothing to redo"
        "|LMS has since said|analysis has changed"
    )
    assert not [
        f"{route}: {why[:200]}" for route, why in refused.items() if not explained.search(why)
    ]


def test_no_grading_page_holds_a_students_name_until_names_are_shown(teacher, course, ids):
    course.students.update(
        name="Väinö Secret", key=Concat(Value("Secret"), Cast("pk", CharField()))
    )
    Document.objects.update(name="Secret.png")
    grading = re.compile("questions/|audit")

    def naming():
        found = set()
        for route in each_route_afresh():
            for question in ("question_id", "quiz_id") if grading.search(route) else ():
                url = url_of(route, ids | {"question_id": ids[question]})
                replies = [teacher.get(url, follow=True), *attempts(teacher, route, ids)]
                if any(b"Secret" in one.content + one.serialize_headers() for one in replies):
                    found.add(route.partition("<int:question_id>/")[2])
        return found

    assert naming() == set()
    teacher.post(f"/courses/{course.pk}/names", {"names": "show"})
    assert naming() >= {"", "essays/", "essays/<int:answer_id>", "originals/<int:answer_id>"}


def is_file(response):
    is_page = response.get("Content-Type", "").startswith(("text/html", "text/plain"))
    return response.has_header("Content-Disposition") or not is_page


def test_a_stranger_gets_nothing(client, ids):
    assert_shut_out(client, ROUTES, ids, {401})
    assert client.get(f"/courses/{ids['course_id']}/").url.startswith("/sign-in?next=")


def test_a_member_of_another_course_gets_nothing(ids):
    outsider = User.objects.create(username="outsider")
    own, client = create_course("History", outsider), client_for(outsider)
    assert "Biology" not in client.get("/").content.decode()
    assert_shut_out(client, ROUTES, ids, {404})

    # Nor by putting the other course's objects under their own course,
    with_objects = [route for route in ROUTES if route.count("<") > 1]
    assert_shut_out(client, with_objects, ids | {"course_id": own.pk}, {404, 405})

    # or under their own questions.
    for kind, answers in (("short", {"x": "One."}), ("essay", {"y": "Two."})):
        page = UploadPage(client, own, classes.class_csv(kind, answers))
        assert page.store({page.field(0, "kind"): kind})
    run_queued_jobs()
    quiz, essay = (assessment.questions.get() for assessment in own.assessments.all())
    mine = ids | {"course_id": own.pk, "question_id": essay.pk, "quiz_id": quiz.pk}
    nested = [
        r
        for r in ROUTES
        if "essays/mark" not in r
        and re.search(r"cluster_id|argument|answer_id|/mark$|/move|/change", r)
    ]
    assert_shut_out(client, nested, mine, {404, 405, 422})
    argument = create_argument(outsider, essay, "Mine", Decimal(1))
    decision = {"verdict": "confirm", "passages": f"{ids['answer_id']}-0-5"}
    client.post(question_url("decide", essay, argument.pk), decision)
    assert not argument.evidence.exists()


def test_an_upload_cannot_be_aimed_at_another_course(quiz):
    outsider = User.objects.create(username="outsider")
    own = create_course("History", outsider)
    content = classes.class_csv(classes.SEASONS, {"new": "text"})
    page = UploadPage(client_for(outsider), own, content, opened_from=quiz.assessment_id)
    assert page.store({"assessment": quiz.assessment_id})
    assert (quiz.answers.count(), own.assessments.count()) == (8, 1)


def test_a_student_opens_no_grader_page(course, ids):
    student = member(course, Role.STUDENT)
    assert_shut_out(student, [route for route in ROUTES if route != COURSE], ids, {403})
    for headers in ({}, HTMX):
        front = student.get(f"/courses/{course.pk}/", headers=headers).content.decode()
        assert "Nothing to see here yet" in front
        assert "warmer" not in front


def test_an_assistant_grades_but_does_not_manage(course, ids, quiz):
    assistant = member(course, Role.ASSISTANT)
    managing = [route for route in ROUTES if route.endswith(FOR_INSTRUCTORS)]
    assert len(managing) == len(FOR_INSTRUCTORS)
    assert_shut_out(assistant, managing, ids, {403})
    form = {"action": "full", "answers": ids["short_answer_id"]}
    assistant.post(question_url("mark-short", quiz, 0), form, headers=HTMX)
    assert quiz.answers.first().marks.get().marked_by.username == "assistant"


@pytest.mark.parametrize("name", ["course_id", "question_id", "argument_id", "answer_id"])
def test_an_impossible_number_is_not_found(teacher, ids, name):
    routes = [route for route in ROUTES if name in route]
    assert_shut_out(teacher, routes, ids | {name: 10**30, "quiz_id": 10**30}, {404, 405})


def test_a_revoked_membership_ends_access_at_once(teacher, instructor, course):
    assert teacher.get(f"/courses/{course.pk}/").status_code == 200
    set_role(course, instructor, None)
    assert teacher.get(f"/courses/{course.pk}/").status_code == 404


def test_an_assistant_may_retry_a_failed_analysis_and_start_no_other(course, quiz):
    assistant, jobs = member(course, Role.ASSISTANT), Job.objects.filter(kind="analysis")
    assert assistant.post(question_url("analyse", quiz)).status_code == 403
    assert not jobs.filter(state=State.QUEUED).exists()
    jobs.update(state=State.FAILED)
    assert [assistant.post(question_url("analyse", quiz)).status_code for _ in "ab"] == [302, 302]
    assert jobs.filter(state=State.QUEUED).count() == 1
