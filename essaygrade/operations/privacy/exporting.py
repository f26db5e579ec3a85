"""One student's data as a ZIP that they can be given: a page to read, JSON, files and vectors."""

import io
import json
import re
from collections.abc import Sequence
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.serializers.json import DjangoJSONEncoder
from django.template.loader import render_to_string
from django.utils import timezone

from annotation.models import Essay, Pseudonym
from essaygrade.analysis.cross_encoding import readings_of
from essaygrade.analysis.items import findings_about
from essaygrade.analysis.models import RefinedSuggestion, ShortAnswerSuggestion
from essaygrade.analysis.vectors import pack, unpack
from essaygrade.answers.models import Answer, Assessment
from essaygrade.courses.models import Student
from essaygrade.grading.models import AboutPassage, Draw, Evidence, Mark, PassageComment
from essaygrade.operations.privacy.records import Holding, accounts_of
from lti.models import Identity, Source, Submission

Json = dict[str, Any]
NAME = "student-data.zip"


def export_student(holdings: Sequence[Holding], *, with_anonymous: bool) -> bytes:
    """Without `with_anonymous`, work that the LMS has anonymous is named but not included."""
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        writer = _Writer(archive, with_anonymous)
        data = {"exported_at": timezone.now(), "courses": list(map(writer.course, holdings))}
        as_json = json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
        archive.writestr("data.json", as_json)
        archive.writestr("index.html", render_to_string("operations/privacy/export.html", data))
    return content.getvalue()


class _Writer:
    def __init__(self, archive: ZipFile, with_anonymous: bool) -> None:
        self._archive, self._with_anonymous = archive, with_anonymous

    def course(self, holding: Holding) -> Json:
        identities = Identity.objects.filter(user__in=accounts_of(holding))
        return {
            "title": holding.course.title,
            "roster": [
                _fields(one, "name", "email", "role", "subject", "lms_id") for one in holding.people
            ],
            "accounts": [
                _fields(one, "username", "display_name", "date_joined", "last_login")
                | {"lms": list(identities.filter(user=one).values("subject", "lms_id"))}
                for one in accounts_of(holding)
            ],
            "research_exclusions": [
                _fields(one, "key", "name", "email", "excluded_at") for one in holding.exclusions
            ],
            "assessments": [self._work(holding, one) for one in (*holding.own, *holding.groups)],
        }

    def _work(self, holding: Holding, student: Student) -> Json:
        assessment = Assessment.objects.filter(questions__answers__student=student).first()
        work: Json = {"title": assessment.title if assessment else ""}
        is_anonymous = Source.objects.filter(assessment=assessment, is_anonymous=True).exists()
        if is_anonymous and not self._with_anonymous:
            return work | {"is_withheld_as_anonymous": True}
        # A group's text, files and name are the other members' too.
        is_own = student in holding.own and not student.lost_member
        work["is_group_work"] = not is_own
        if is_own:
            work["known_as"] = _fields(student, "key", "name", "email")
            submission = Submission.objects.filter(student=student)
            work["lms_submission"] = submission.values("attempt", "parts").first()
        answers = student.answers.select_related("question").order_by("question", "version")
        work["answers"] = [self._answer(one, is_own) for one in answers]
        # Not those that a wrong match sent to someone else.
        sent = student.deliveries.filter(person__in=holding.people)
        gradebook = ("fields", "added_comment", "found") if is_own else ()
        work["releases"] = list(
            sent.values("state", "total", "out_of", "delivered_at", "working", *gradebook)
        )
        return work

    def _answer(self, answer: Answer, is_own: bool) -> Json:
        def passage(row: AboutPassage) -> Json:
            quote = {"quote": answer.text[row.start : row.end]} if is_own else {}
            decided = {"at": row.action.at, "by": str(row.action.actor)}
            return _fields(row, "start", "end", "is_current") | quote | decided

        marks = Mark.objects.filter(answer=answer).select_related("action", "marked_by")
        evidence = Evidence.objects.filter(answer=answer).select_related(
            "action__actor", "argument"
        )
        comments = PassageComment.objects.filter(answer=answer).select_related("action__actor")
        items = answer.question.rubric_items.in_bulk()
        data = _fields(answer, "version", "is_current", "created_at") | {
            "question": str(answer.question),
            "out_of": answer.question.max_points,
            "marks": [
                _fields(one, "points", "adjustment", "feedback", "how", "is_current")
                | {"at": one.action.at, "by": str(one.marked_by)}
                | {"rubric_items": [items[pk].name for pk in one.items if pk in items]}
                for one in marks
            ],
            "arguments": [
                passage(one) | {"argument": one.argument.name, "present": one.present}
                for one in evidence
            ],
            "comments": [passage(one) | {"text": one.text} for one in comments],
            "audit_readings": list(
                Draw.objects.filter(answer=answer).values("points", "given", "closed_at")
            ),
        }
        return data | self._content(answer) if is_own else data

    def _content(self, answer: Answer) -> Json:
        suggestion = ShortAnswerSuggestion.objects.filter(answer=answer)
        rubric = answer.question.rubric_items.all()
        refined = RefinedSuggestion.objects.filter(answer=answer).first()
        code = Pseudonym.objects.filter(answer=answer).values_list("code", flat=True).first()
        return {
            "text": answer.text,
            "documents": [
                _fields(one, "name", "text", "problem")
                | {
                    "file": one.digest
                    and self._add(f"files/{one.pk}-{_safe(one.name)}", one.content)
                }
                for one in answer.documents.all()
            ],
            "vectors": [
                _fields(one, "encoder_revision", "spans")
                | {"file": self._add(f"vectors/{one.pk}.npy", pack(unpack(one.vectors)))}
                for one in answer.embeddings.all()
            ],
            "first_predicted_credit": suggestion.values_list("prior", flat=True).first(),
            "second_stage": refined
            and {"predicted_credit": refined.prior, "findings": unpack(refined.findings).tolist()},
            "readings": [
                _fields(one, "revision", "claim") | {"values": unpack(one.values).tolist()}
                for one in readings_of(answer)
            ],
            "rubric_item_readings": findings_about(answer, (one.name for one in rubric)),
            "research_pseudonym": code,
            "research_copies": [
                {"text": one.text, "labels": list(one.annotations.values_list("labels", flat=True))}
                for one in Essay.objects.filter(code=code or "")
            ],
        }

    def _add(self, path: str, content: bytes | memoryview) -> str:
        self._archive.writestr(path, bytes(content))
        return path


def _fields(row: object, *names: str) -> Json:
    return {name: getattr(row, name) for name in names}


def _safe(name: str) -> str:
    """A student chose it, and it must not lead out of the folder."""
    return re.sub(r"[^\w.-]+", "_", name)[-60:]
