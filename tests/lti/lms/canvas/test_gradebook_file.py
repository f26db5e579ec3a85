"""Finding a file's students in Canvas's own gradebook export."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from essaygrade.answers.models import Assessment
from essaygrade.grading.decisions.marks import mark_answers
from tests.support.clients.pages import UploadPage
from tests.support.samples.classes import as_csv

WHOLE = b"""Student,ID,SIS User ID,SIS Login ID,Section,Essay (9)
    Points Possible,,,,,1
"Okafor, Ada",17,S2026001,aokafor,A,
"Else, Someone",18,S2026002,selse,A,
"""
SPLIT = b"""LastName,FirstName,ID,SIS User ID,SIS Login ID,Section
Okafor,Ada,17,S2026001,aokafor,A
Else,Someone,18,S2026002,selse,A
"""


@pytest.mark.parametrize(
    ("ada", "ben", "own"), [("S2026001", "S2026002", WHOLE), ("AOkafor", "selse", SPLIT)]
)
def test_an_sis_id_or_login_with_the_same_name_gives_the_canvas_id(
    teacher, course, instructor, ada, ben, own
):
    rows = [["student id", "name", "answer", "max points"]]
    rows += [[ada, "Ada Okafor", "Text", 1], [ben, "Ben Berg", "Text", 1]]
    assert UploadPage(teacher, course, as_csv(rows)).store()
    assessment = Assessment.objects.get()
    question = assessment.questions.get()
    mark_answers(instructor, question, question.answers.values_list("pk", flat=True), 1)
    url = f"/courses/{course.pk}/assessments/{assessment.pk}/export"
    file = SimpleUploadedFile("own.csv", own)
    filled = teacher.post(url, {"kind": "gradebook", "leave_out": "on", "file": file})
    assert filled.content.decode().splitlines()[1:] == ["Ada Okafor,17,,1"]
