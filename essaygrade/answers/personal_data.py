"""An answer's text and files, for its author. They are erased with the student's row."""

import re

from essaygrade.answers.models import Answer
from essaygrade.courses.personal_data import AddFile, Json, exporter, fields_of


@exporter
def export(answer: Answer, add_file: AddFile) -> Json:
    documents = [
        fields_of(one, "name", "text", "problem")
        | {"file": one.digest and add_file(f"files/{one.pk}-{_safe(one.name)}", one.content)}
        for one in answer.documents.all()
    ]
    attempt = answer.student.attempts.filter(number=answer.attempt).first()
    elsewhere = {"lms_marks_in_attempt": attempt.lms_marks} if attempt else {}
    return {"text": answer.text, "documents": documents, **elsewhere}


def _safe(name: str) -> str:
    """A student chose it, and it must not lead out of the folder."""
    return re.sub(r"[^\w.-]+", "_", name)[-60:]
