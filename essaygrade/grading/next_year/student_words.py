"""Leaving out of a copied rubric what one student wrote.

A copy would show it to another course's graders, and outlast that student's erasure.
"""

from dataclasses import replace

from essaygrade.answers.models import Question
from essaygrade.grading.models import Edit
from essaygrade.grading.rubric_copy.files import Rubric, name_key

# A shorter text, such as "by osmosis", is nobody's own. Scripts without spaces go by length.
_TELLING_WORDS, _TELLING_LETTERS = 5, 15


def without_student_words(rubric: Rubric, question: Question) -> tuple[Rubric, int]:
    """The question's rubric less such references and descriptions, and how many those were."""
    edits = Edit.objects.filter(
        action__question=question, model=Question._meta.label, after__has_key="references"
    )
    # One that came with the question is the instructor's, whoever had it by heart.
    added = {
        text for one in edits for text in {*one.after["references"]} - {*one.before["references"]}
    }
    suspects = (added & set(rubric.references)) | {one.description for one in rubric.entries}
    theirs = _written_by_one(question, {text for text in suspects if _is_telling(text)})
    cleared = replace(
        rubric,
        references=[text for text in rubric.references if text not in theirs],
        entries=[
            replace(one, description="") if one.description in theirs else one
            for one in rubric.entries
        ],
    )
    return cleared, len(theirs)


def _written_by_one(question: Question, texts: set[str]) -> set[str]:
    if not texts:
        return set()
    answers = [(pk, name_key(text)) for pk, text in question.answers.values_list("student", "text")]
    plain = {text: name_key(text).strip(" .!?。") for text in texts}
    return {
        text
        for text in texts
        if plain[text] not in name_key(question.text)
        and len({student for student, written in answers if plain[text] in written}) == 1
    }


def _is_telling(text: str) -> bool:
    words = text.split()
    is_unspaced = any(len(word) >= _TELLING_LETTERS and max(word) >= "\u0e00" for word in words)
    return len(words) >= _TELLING_WORDS or is_unspaced
