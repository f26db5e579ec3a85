from decimal import Decimal

from django.db import connection
from django.test.utils import CaptureQueriesContext

from essaygrade.grading.decisions.comments import standing_comments
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.uploads.differences import differences
from tests.support.clients.pages import UploadPage, text_of
from tests.support.samples.classes import SEASONS, SEASONS_ANSWERS, class_csv


def test_a_second_upload_shows_old_and_new_side_by_side(teacher, instructor, course, quiz):
    mark_answers(instructor, quiz, [quiz.answers.get(student__key="hal").pk], Decimal(1))
    changed = {"cy": "The Earth is not closer to the sun in summer.", "hal": "Bananas are <b>."}
    content = class_csv(SEASONS, SEASONS_ANSWERS | changed | {"new": "Tilt.", "ada": ""})
    page = UploadPage(teacher, course, content, opened_from=quiz.assessment_id).page

    shown = [
        [text_of(one) for one in change.select("h3, .version, del, ins")]
        for change in page.select(".changed-answer")
    ]
    assert shown == [
        ["hal · Q1 Marked 1 / 2", "Bananas are yellow.", "yellow", changed["hal"], "<b>"],
        ["cy · Q1", SEASONS_ANSWERS["cy"], changed["cy"], "not"],
    ]


def test_the_preview_and_the_import_each_ask_once_what_is_graded(teacher, course, quiz):
    def times_asked(queries):
        table = standing_comments().model._meta.db_table
        return sum(one["sql"].startswith(f'SELECT "{table}"."answer_id"') for one in queries)

    content = class_csv(SEASONS, SEASONS_ANSWERS | {"cy": "It is the tilt."})
    with CaptureQueriesContext(connection) as queries:
        page = UploadPage(teacher, course, content, opened_from=quiz.assessment_id)
    assert times_asked(queries) == 1
    with CaptureQueriesContext(connection) as queries:
        assert page.store({})
    assert times_asked(queries) == 1


def test_what_long_texts_share_is_shortened():
    words = [f"word{number}" for number in range(3000)]
    old, new = differences(" ".join(words), " ".join([*words[:1500], "新的", *words[1500:]]))
    assert [part.text for part in new if part.is_changed] == ["新的 "]
    assert "word1499 word1500" in (text := "".join(part.text for part in old)) and len(text) < 700
