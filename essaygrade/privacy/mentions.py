"""A student's name and words in rows that are not their own."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from essaygrade.answers.models import Answer, Question
from essaygrade.grading.models import (
    Argument,
    Edit,
    Mark,
    PassageComment,
    Rating,
    RegradeRequest,
    RubricItem,
    SecondMark,
)
from essaygrade.privacy.records import StudentData

BLANKED = "[…]"
# Fewer, such as "by osmosis", are nobody's own.
_TELLING_WORDS = 5
# Letters of scripts without spaces, of which about three make a word.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")


class Mentions:
    """Finds a student's whole name, email or number in a text."""

    def __init__(self, labels: Collection[str]) -> None:
        listed = "|".join(map(re.escape, sorted(labels, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<!\w)(?:{listed})(?!\w)", re.IGNORECASE)

    def are_in(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def count(self, rows: QuerySet[Any], *fields: str) -> int:
        return sum(any(map(self.are_in, row)) for row in rows.values_list(*fields).iterator())

    def blank(self, text: str) -> str:
        return self._pattern.sub(BLANKED, text)


@dataclass(frozen=True)
class Remains:
    """Where the student is named in what is other people's, which erasure leaves as it is."""

    answers: int
    comments: int
    rubric_entries: list[str]
    """They name or quote the student, and are part of classmates' feedback."""
    titles: list[str]

    def __bool__(self) -> bool:
        return bool(self.answers or self.comments or self.rubric_entries or self.titles)


@dataclass
class Copies:
    """The student's words that graders have made references or descriptions of."""

    references: dict[Question, set[str]] = field(default_factory=dict)
    descriptions: dict[Argument, set[str]] = field(default_factory=dict)

    @property
    def texts(self) -> list[str]:
        return sorted(set().union(*self.references.values(), *self.descriptions.values()))

    @property
    def question_ids(self) -> set[int]:
        return {one.pk for one in self.references} | {one.question_id for one in self.descriptions}

    def remove(self) -> None:
        """Remove them from the rubric and its history, so that undo cannot bring one back."""
        for question, gone in self.references.items():
            question.references = [one for one in question.references if one not in gone]
            question.save(update_fields=["references"])
            for edit in _edits(Question, question.pk, "references"):
                for side in (edit.before, edit.after):
                    side["references"] = [one for one in side["references"] if one not in gone]
                edit.save()
        for argument, gone in self.descriptions.items():
            if argument.description in gone:
                argument.description = ""
                argument.save(update_fields=["description"])
            for edit in _edits(Argument, argument.pk, "description"):
                for side in (edit.before, edit.after):
                    side["description"] = "" if side["description"] in gone else side["description"]
                edit.save()


class MentionSearch:
    """Finds where a course names or quotes a student outside their own answers."""

    def __init__(self, held: StudentData) -> None:
        self._course = held.course
        self.mentions = Mentions(held.labels)
        everyones = Answer.objects.filter(question__assessment__course=held.course)
        self._others = everyones.exclude(student__in=held.own)
        self._questions = Question.objects.filter(assessment__course=held.course)
        texts = list(held.answers.values_list("text", flat=True))
        self._texts = set(map(_plain, texts))
        sentences = {_plain(one) for text in texts for one in (text, *_SENTENCE_END.split(text))}
        self._sentences = set(filter(_is_telling, sentences))

    def copies(self) -> Copies:
        copies = Copies()
        for question in self._questions:
            # One that came with the question is the instructor's, whoever had it by heart.
            added = {
                text
                for edit in _edits(Question, question.pk, "references")
                for text in set(edit.after["references"]) - set(edit.before["references"])
            }
            if gone := set(filter(self._quotes, added)):
                copies.references[question] = gone
        earlier: dict[int, set[str]] = {}
        for edit in Edit.objects.filter(
            action__question__in=self._questions,
            model=Argument._meta.label,
            after__has_key="description",
        ):
            texts = earlier.setdefault(edit.row_id, set())
            texts.update([edit.before["description"], edit.after["description"]])
        for argument in Argument.objects.filter(question__in=self._questions):
            texts = {argument.description, *earlier.get(argument.pk, ())}
            if gone := set(filter(self._quotes, texts)):
                copies.descriptions[argument] = gone
        return copies

    def remains(self) -> Remains:
        count, to_others = self.mentions.count, {"answer__in": self._others}
        marks = Mark.objects.filter(**to_others, is_current=True).exclude(feedback="")
        comments = PassageComment.objects.filter(**to_others, is_current=True)
        ratings = Rating.objects.filter(**to_others, is_current=True)
        titles = [self._course.title, *self._course.assessments.values_list("title", flat=True)]
        return Remains(
            answers=count(self._others, "text"),
            comments=count(marks, "feedback")
            + count(comments, "text")
            + count(ratings, "remark")
            + count(RegradeRequest.objects.filter(**to_others), "reason", "reply")
            + count(SecondMark.objects.filter(**to_others), "note"),
            rubric_entries=[
                entry.name
                for model in (Argument, RubricItem)
                for entry in model.objects.filter(question__in=self._questions)
                if any(
                    self.mentions.are_in(t) or self._quotes(t) for t in (entry.name, entry.comment)
                )
            ],
            titles=list(filter(self.mentions.are_in, titles)),
        )

    def _quotes(self, text: str) -> bool:
        """Whether it has a passage that this student wrote, and no classmate or question has."""
        plain = _plain(text)
        shared = {one for one in self._sentences if one in plain}
        is_telling = _is_telling(plain) or self.mentions.are_in(text)
        if is_telling and any(plain in one for one in self._texts):
            shared.add(plain)
        return _any_unknown(shared, self._everyone_elses())

    def _everyone_elses(self) -> Iterator[str]:
        yield from self._questions.values_list("text", flat=True)
        yield from self._others.values_list("text", flat=True)


def _any_unknown(passages: set[str], texts: Iterable[str]) -> bool:
    for text in map(_plain, texts if passages else ()):
        if not (passages := {one for one in passages if one not in text}):
            break
    return bool(passages)


def _edits(model: type[Question | Argument], pk: int, name: str) -> QuerySet[Edit]:
    question = "action__question" if model is Question else "action__question__arguments"
    return Edit.objects.filter(
        **{question: pk}, model=model._meta.label, row_id=pk, after__has_key=name
    )


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip(" .!?。")


def _is_telling(plain: str) -> bool:
    return plain.count(" ") + 1 + len(_UNSPACED.findall(plain)) // 3 >= _TELLING_WORDS
