"""The courses without an LMS, since 0.2.0."""

import hashlib
from decimal import Decimal

from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.decisions.redo import redo
from essaygrade.grading.short_answers.looking_over import Verdict, look_over
from essaygrade.grading.team.shares import share_of
from tests.stored.checks.looking import (
    check_words,
    instructor_of,
    points,
    question_in,
    totals,
)
from tests.support.clients.criteria import rate
from tests.support.clients.next_year import ids, suggested
from tests.support.clients.pages import (
    UploadPage,
    exported,
    question_url,
)
from tests.support.clients.regrades import OwnPage, RequestPage, SharePage
from tests.support.samples.classes import SEASONS, class_csv
from tests.support.samples.questions import placements_of


def check_short_answers():
    question, teacher = question_in("Seasons")
    lena, ann, pk = (
        instructor_of(question.assessment),
        User.objects.get(username="ann"),
        ids(question),
    )
    given = {"ivy": "2.67", "jon": "4", "kim": "0.5", "lea": "2", "max": "", "ned": ""}
    assert totals(teacher, question.assessment) == given
    assert [len(share_of(one, question)) for one in (lena, ann)] == [2, 4]
    assert placements_of(question) == {pk["lea"]: pk["kim"]}
    assert suggested(question) == {"ned": Decimal("1.33")}, "from last year's mark, 1 of 3"
    pages = {
        question_url("guided", question): "Note for graders Day length alone earns half.",
        question_url("second-marks", question): ["Lena Lecturer, by 0.83", "Nearly full."],
        question_url("history", question, pk["jon"]): "Undone",
    }
    check_words(teacher, pages)

    # The line that was taken out of a sheet takes no prediction, and the items are still exact.
    four = Decimal(4), ()
    look_over(lena, question, [Verdict([pk["max"]], four, four)])
    items = [*question.rubric_items.values_list("pk", flat=True)]
    mark_answers(lena, question, [pk["ned"]], None, items=items)
    assert totals(teacher, question.assessment) == given | {"ned": "2.67"}

    again = class_csv(SEASONS, {"quixwold": "Wombats dig burrows to keep cool.", "zoe": "Tilt."})
    upload = UploadPage(teacher, question.assessment.course, again)
    assert "1 student in this file was erased" in upload.text


def check_criteria():
    question, teacher = question_in("Cars")
    lena, ivy = instructor_of(question.assessment), question.answers.get(student__key="ivy")
    row = exported(teacher, question.assessment)["ivy"]
    assert (row["Total"], row["Out of"]) == ("8.33", "10")
    assert row["Q1 feedback"].splitlines() == [
        "Structure: Tight (3.33/3.33). Every part in its place.",
        "Style: 1.67/3.33",
        "Arguments: Cleaner air (3.33)",
    ]
    check_words(teacher, {question_url("question", question): "1 common cluster is neither"})
    assert points(question) == {"ivy": "8.33"}
    redo(lena, question)
    rate(teacher, ivy, "Structure", "Loose")
    assert points(question) == {"ivy": "6.67", "kim": "3.00"}


def check_files_and_merging():
    notes, teacher = question_in("Field notes")
    scan, typed = (notes.answers.get(student__key=key) for key in ("ivy", "jon"))
    content = teacher.get(question_url("document", notes, scan.pk, 0)).content
    assert (
        content.startswith(b"%PDF")
        and hashlib.sha256(content).hexdigest() == scan.documents.get().digest
    )
    assert (
        teacher.get(question_url("document", notes, typed.pk, 0)).content.decode()
        == "Jään alla on vettä."
    )
    assert "Confirm the questions' maximums" in SharePage(teacher, notes.assessment).release().text

    merged, teacher = question_in("Two versions")
    assert totals(teacher, merged.assessment) == {"ivy": "", "jon": "7.5"}
    assert merged.keys == ["Q1", "Q2"] and Decimal(merged.other_maximums["Q2"]) == 4


def check_private_links(links):
    question, teacher = question_in("Seasons")
    ivy, jon, kim, lea = (OwnPage.by_link(links[key]) for key in ("ivy", "jon", "kim", "lea"))
    assert "2.67 / 4" in ivy.text and "Both parts." in ivy.text and "(Europe/Helsinki)" in ivy.text
    assert "This link opens nothing" in jon.text
    assert (
        "I meant the <angle>. Reply: Half a point for that." in kim.text and "0.5 / 4" in kim.text
    )
    assert "Waiting for a reply Longer days follow from the tilt." in lea.text
    listed = SharePage(teacher, question.assessment).links()
    assert listed == {key: links[key] for key in ("ivy", "kim", "lea")}

    assert ivy.ask().status_code == 200
    request = RequestPage(teacher, question.answers.get(student__key="lea"))
    request.press("change", points="3", reply="So they do.")
    SharePage(teacher, question.assessment).release()
    lea = OwnPage.by_link(links["lea"])
    assert "3 / 4" in lea.text and "Reply: So they do." in lea.text


def check_window_closes(links):
    kim = OwnPage.by_link(links["kim"])
    assert "0.5 / 4" in kim.text and not kim.forms
