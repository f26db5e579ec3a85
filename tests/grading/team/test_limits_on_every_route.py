"""Every route under a course, tried by an assistant who is limited to one section."""

import re
from decimal import Decimal

import pytest
from django.db import transaction

from essaygrade.answers.models import Answer
from essaygrade.courses.models import User
from essaygrade.grading.api import Passage, set_limit
from essaygrade.grading.audit.drawing import draw_next
from essaygrade.grading.decisions.comments import add_comment
from essaygrade.grading.decisions.marks import mark_answers, mark_group
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.grading.models import DECISIONS, PassageComment, Reach
from essaygrade.grading.short_answers.moves import place_answers
from essaygrade.grading.short_answers.rubric_items import create_item
from essaygrade.grading.team.claims import claim_first
from tests.courses.test_access import COURSE, ROUTES
from tests.support.clients.pages import HTMX, html, question_url, run_queued_jobs

QUESTION = "questions/<int:question_id>/"
ARGUMENT = "arguments/<int:argument_id>"
ESSAY = "essays/<int:answer_id>"
SUM_EVERYONE_ANEW = {"rubric/change", f"{ARGUMENT}/edit", f"{ARGUMENT}/delete"}


@pytest.fixture
def ids(sections, instructor, teacher):
    """The other section is marked and commented on, by the assistant too before their limit."""
    quiz, essay, of, tia = sections.quiz, sections.essay, sections.answer, sections.member.user
    own = list(sections.member.limits.get().people.all())
    set_limit(sections.member, None, Reach.EVERYONE)

    item = create_item(instructor, quiz, "The axis is tilted.", Decimal(2))
    mark_answers(instructor, quiz, [of(quiz, "zebra1")], None, "Well done, zebra.", items=[item.pk])
    mark_answers(instructor, quiz, [of(quiz, "zebra2")], Decimal(1), "Half, zebra.")
    mark_answers(instructor, quiz, [of(quiz, "ben")], Decimal(0))
    place_answers(instructor, quiz, [of(quiz, "ada")], of(quiz, "zebra1"))
    mark_group(tia, quiz, [of(quiz, "zebra3")], [], Decimal(0), "No, zebra.")
    claim_first(User.objects.create(username="Zebra's grader"), quiz, [[of(quiz, "zebra4")]])

    made = [Passage(of(essay, name), 0, 30) for name in ("zebra1", "zebra2", "zebra3", "ada")]
    air = create_argument(instructor, essay, "Air", Decimal(2), made, confirmed=made)
    mark_essay(instructor, essay, of(essay, "zebra1"), None, "Well argued, zebra.")
    add_comment(tia, essay, made[0], "Which zebra?")
    other = create_argument(instructor, essay, "Shops", Decimal(1))
    teacher.get(question_url("essays", essay))
    run_queued_jobs()
    draw = draw_next(tia, sections.assessment)

    set_limit(sections.member, None, Reach.SOME, own)
    sections.client.post(f"/courses/{sections.member.course_id}/names", {"names": "show"})
    cluster = essay.analysis.sentences.get(answer=of(essay, "ada"), start=0).cluster
    assert "zebra" in str(cluster).lower()
    return {
        "course_id": sections.member.course_id,
        "assessment_id": sections.assessment.pk,
        "cluster_id": cluster.pk,
        "argument_id": air.pk,
        "target": other.pk,
        "item": item.pk,
        "draw": draw.pk,
    }


def replies(client, route, ids):
    """A page, a fragment, and a POST that any of the forms would accept."""
    url = "/" + re.sub(r"<int:(\w+)>", lambda found: str(ids.get(found[1], 0)), route)
    answer, passage = ids["answer_id"], f"{ids['answer_id']}-0-5"
    query = {"analysis": ids["analysis"], "answers": answer, "watched": answer}
    yield client.get(url, query | {"reference": 0}, follow=True)
    query |= {"answer": answer, "essay": answer, "q": "the sun and exhaust", "show": "confirmed"}
    yield client.get(url, query, headers=HTMX)
    form = {"action": "save", "points": "0.5", "name": "New", "verdict": "reject", "to": "own"}
    form |= {"passages": passage, "ticked": passage, f"{ids['target']}-passages": passage}
    form |= {"text": "Bananas", "feedback": "Bananas", "cluster": ids["cluster_id"]}
    form |= {name: ids[name] for name in ("item", "target", "draw", "offer", "comment")}
    form |= {"names": "show"} | ({"ticked": []} if "audit" in route else {})
    # A page that has seen nothing is told of the conflict, with the other grader's comment.
    for seen in (0, ""):
        yield (reply := client.post(url, query | form | {"seen": seen}, headers=HTMX))
        if reply.status_code != 409:
            break


def others_decisions():
    theirs = {"answer__student__key__startswith": "zebra"}
    return [list(model.objects.filter(**theirs).values()) for model in DECISIONS]


def is_worth_repeating(route, statuses, name):
    """With another answer. The other section's scan is only for the routes of originals."""
    is_open = QUESTION in route and statuses != {403}
    return is_open and (name != "zebra5" or "originals" in route)


def sweep(sections, ids, names):
    """The routes that show something of the other section, that change it, and that are closed."""
    showing, changing, statuses, before = set(), set(), {}, others_decisions()
    for question in (sections.quiz, sections.essay):
        page = question_url("essays" if question.is_essay else "look-over", question)
        offers = [one["value"] for one in html(sections.client.get(page)).select("[name=offer]")]
        for name in names:
            answer = Answer.objects.get(question=question, student__key=name)
            given = ids | {"question_id": question.pk, "answer_id": answer.pk, "offer": offers}
            given["analysis"] = question.analysis.pk
            comment = PassageComment.objects.filter(answer=answer).first()
            given["comment"] = comment.pk if comment else ""
            for route in ROUTES:
                short = route.removeprefix(COURSE).removeprefix(QUESTION)
                if route in statuses and not is_worth_repeating(route, statuses[route], name):
                    continue
                with transaction.atomic():
                    for reply in replies(sections.client, route, given):
                        statuses.setdefault(route, set()).add(reply.status_code)
                        if b"zebra" in (reply.content + reply.serialize_headers()).lower():
                            showing.add(short)
                    if others_decisions() != before:
                        changing.add(short)
                    transaction.set_rollback(True)
    return showing, changing, {route for route in statuses if 403 in statuses[route]}


def test_no_route_shows_or_changes_another_section_and_many_would_without_the_limit(sections, ids):
    names = ("ada", "zebra1", "zebra5")
    showing, changing, closed = sweep(sections, ids, names)
    assert showing == set()
    assert changing == SUM_EVERYONE_ANEW

    sections.member.limits.all().delete()
    showing, changing, always_closed = sweep(sections, ids, names[:2])
    assert {route.rpartition(">/")[2] for route in closed - always_closed} == {
        *("audit", "audit/draw", "audit/reading", "audit/read", "audit/sum")
    }
    assert showing >= {
        *("", "groups/others", "guided/", "guided/mark", "rubric/predicted", "consistency/"),
        *("clusters/<int:cluster_id>", ARGUMENT, "essays/", ESSAY, "search", "ranking/"),
        *(
            "groups/<int:number>/mark",
            "originals/",
            "originals/<int:answer_id>",
            "answers/<int:answer_id>/history",
        ),
        "assessments/<int:assessment_id>/audit/reading",
    }
    assert changing >= {
        *("undo", "groups/<int:number>/mark", "groups/move", "guided/mark", "consistency/mark"),
        *("arguments/", f"{ARGUMENT}/decide", f"{ARGUMENT}/merge", f"{ARGUMENT}/move"),
        *("essays/mark", f"{ESSAY}/mark", f"{ESSAY}/comment", f"{ESSAY}/remarks"),
        "originals/<int:answer_id>/mark",
    }
