"""One student's data as a ZIP that they can be given: a page to read, JSON, files and vectors."""

import io
import json
from collections.abc import Sequence
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F, Q
from django.template.loader import render_to_string
from django.utils import timezone

from essaygrade.answers.models import Answer, Assessment
from essaygrade.courses.models import Student
from essaygrade.courses.personal_data import Json, exported, fields_of
from essaygrade.grading.models import (
    AboutPassage,
    Dismissal,
    Draw,
    Evidence,
    Mark,
    PassageComment,
    Rating,
    RegradeRequest,
)
from essaygrade.privacy.records import StudentData, accounts_of
from lti.models import Absentee, Identity, Source, Submission

NAME = "student-data.zip"


def export_student(by_course: Sequence[StudentData], *, with_anonymous: bool) -> bytes:
    """A student's data as a ZIP.

    Without `with_anonymous`, work that the LMS has anonymous is named but not included.
    """
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        writer = _Writer(archive, with_anonymous)
        data = {"exported_at": timezone.now(), "courses": list(map(writer.course, by_course))}
        as_json = json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
        archive.writestr("data.json", as_json)
        archive.writestr("index.html", render_to_string("privacy/export.html", data))
    return content.getvalue()


class _Writer:
    def __init__(self, archive: ZipFile, with_anonymous: bool) -> None:
        self._archive, self._with_anonymous = archive, with_anonymous

    def course(self, held: StudentData) -> Json:
        identities = Identity.objects.filter(user__in=accounts_of(held))
        return {
            "title": held.course.title,
            "roster": [
                fields_of(one, "name", "email", "role", "subject", "lms_id") for one in held.people
            ],
            "accounts": [
                fields_of(one, "username", "display_name", "date_joined", "last_login")
                | {"lms": list(identities.filter(user=one).values("subject", "lms_id"))}
                for one in accounts_of(held)
            ],
            "research_exclusions": [
                fields_of(one, "key", "name", "email", "excluded_at") for one in held.exclusions
            ],
            "assessments": [self._work(held, one) for one in (*held.own, *held.groups)],
            "not_handed_in": list(
                Absentee.objects.filter(person__in=held.people).values(
                    "source__assessment__title", "found", "due_at", "is_extended"
                )
            ),
        }

    def _work(self, held: StudentData, student: Student) -> Json:
        assessment = Assessment.objects.filter(questions__answers__student=student).first()
        zero = getattr(student, "zero", None)
        assessment = zero.assessment if zero else assessment
        work: Json = {"title": assessment.title if assessment else ""}
        if zero:
            work["zero_for_handing_in_nothing"] = fields_of(zero, "given_at", "is_taken_back")
        is_anonymous = Source.objects.filter(assessment=assessment, is_anonymous=True).exists()
        if is_anonymous and not self._with_anonymous:
            return work | {"is_withheld_as_anonymous": True}
        # A group's text, files and name are the other members' too.
        is_own = student in held.own and not student.lost_member
        work["is_group_work"] = not is_own
        if is_own:
            work["known_as"] = fields_of(student, "key", "name", "email")
            work["lms_submissions"] = list(
                Submission.objects.filter(student=student).values(
                    *("number", "attempt", "parts", "groups"),
                    *("submitted_at", "due_at", "extended_until", "is_late", "marker__name"),
                )
            )
        answers = student.answers.select_related("question").order_by("question", "version")
        work["answers"] = [self._answer(one, is_own) for one in answers]
        # Not those that a wrong match sent to someone else.
        theirs = Q(person__in=held.people) | Q(person=None)
        asked = RegradeRequest.objects.filter(theirs, answer__student=student)
        work["regrade_requests"] = list(
            asked.values(
                "asked_at", "reason", "reply", "sent_at", question=F("answer__question__label")
            )
        )
        sent = student.deliveries.filter(theirs).exclude(person=None, delivered_at=None)
        gradebook = ("fields", "added_comment", "found") if is_own else ()
        work["releases"] = list(
            sent.values("state", "total", "out_of", "delivered_at", "working", *gradebook)
        )
        return work

    def _answer(self, answer: Answer, is_own: bool) -> Json:
        def passage(row: AboutPassage) -> Json:
            quote = {"quote": answer.text[row.start : row.end]} if is_own else {}
            decided = {"at": row.action.at, "by": str(row.action.actor)}
            return fields_of(row, "start", "end", "is_current") | quote | decided

        marks = Mark.objects.filter(answer=answer).select_related("action", "marked_by")
        evidence = Evidence.objects.filter(answer=answer).select_related(
            "action__actor", "argument"
        )
        comments = PassageComment.objects.filter(answer=answer).select_related("action__actor")
        dismissals = Dismissal.objects.filter(answer=answer).select_related("action__actor")
        items = answer.question.rubric_items.in_bulk()
        data = fields_of(answer, "attempt", "version", "is_current", "created_at") | {
            "question": str(answer.question),
            "out_of": answer.question.max_points,
            "marks": [
                fields_of(one, "points", "adjustment", "feedback", "how", "is_current")
                | {"at": one.action.at, "by": str(one.marked_by)}
                | {"rubric_items": [items[pk].name for pk in one.items if pk in items]}
                for one in marks
            ],
            "arguments": [
                passage(one) | {"argument": one.argument.name, "present": one.present}
                for one in evidence
            ],
            "comments": [passage(one) | {"text": one.text} for one in comments],
            "dismissed_as_filler": list(map(passage, dismissals)),
            "criteria": list(
                Rating.objects.filter(answer=answer).values(
                    *("criterion__name", "level__name", "points", "remark", "is_current"),
                    at=F("action__at"),
                )
            ),
            "audit_readings": list(
                Draw.objects.filter(answer=answer).values("points", "given", "closed_at")
            ),
        }
        return data | exported(answer, self._add) if is_own else data

    def _add(self, path: str, content: bytes | memoryview) -> str:
        self._archive.writestr(path, bytes(content))
        return path
