from decimal import Decimal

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


def test_what_long_texts_share_is_shortened():
    words = [f"word{number}" for number in range(3000)]
    old, new = differences(" ".join(words), " ".join([*words[:1500], "新的", *words[1500:]]))
    assert [part.text for part in new if part.is_changed] == ["新的 "]
    assert "word1499 word1500" in (text := "".join(part.text for part in old)) and len(text) < 700
