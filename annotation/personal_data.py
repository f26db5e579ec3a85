"""A student's research copies: exporting them, and what research must do at an erasure."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from annotation.gold.drafts import Draft
from annotation.gold.versions import retire, versions_holding
from annotation.masking import Masker
from annotation.masking.listed import Listed
from annotation.masking.masked_names import Roster
from annotation.models import Essay, Pseudonym
from annotation.sharing.identities import excluded_students
from annotation.withdrawal.remasking import remask_course
from annotation.withdrawal.students import copies_of, erase_copies
from essaygrade.answers.models import Answer
from essaygrade.courses.models import Course
from essaygrade.courses.personal_data import AddFile, Json, Leaver, eraser, exporter
from ml.datasets.graded_files import REFERENCE_SEPARATOR
from ml.text.languages import detect_language
from ml.text.name_forms import Inflections, spellings

_WORD = re.compile(r"[^\W\d_]{2,200}")


@exporter
def export(answer: Answer, add_file: AddFile) -> Json:
    code = Pseudonym.objects.filter(answer=answer).values_list("code", flat=True).first()
    copies = [
        {"text": one.text, "labels": list(one.annotations.values_list("labels", flat=True))}
        for one in Essay.objects.filter(code=code or "")
    ]
    return {"research_pseudonym": code, "research_copies": copies}


@eraser
def erase(leaver: Leaver) -> Iterator[None]:
    """Withdraw their work, so that it can be deleted, and then mend what relied on them."""
    course, students = leaver.course, [*leaver.own, *leaver.groups]
    _forget_references(course, leaver.references)
    erase_copies(copies_of(students))
    # While the roster still has the name.
    remask_course(course)
    _unlist_details(leaver)
    excluded = [one for one in excluded_students(course) if one not in students]
    ending = course.exclusions.filter(pk__in=leaver.exclusion_ids)
    ending |= course.exclusions.filter(student__in=students)
    excluded_by = ending.values_list("excluded_by", flat=True).first()
    ending.delete()
    yield
    # The same person's work that was not chosen for erasure must not become shareable.
    if excluded_by:
        for one in set(excluded) - set(excluded_students(course)):
            details = {"key": one.key, "name": one.name, "email": one.email}
            course.exclusions.create(student=one, excluded_by_id=excluded_by, **details)
    _keep_masking(course, [one for one in leaver.labels if "@" not in one])


def _unlist_details(leaver: Leaver) -> None:
    """The list of what to mask may have their address or phone, which only they have written."""
    answers = Answer.objects.filter(question__assessment__course=leaver.course)
    theirs = [
        *leaver.labels,
        *answers.filter(student__in=leaver.own).values_list("text", flat=True),
    ]
    others = answers.exclude(student__in=leaver.own).values_list("text", flat=True)
    for entry in leaver.course.masked_names.all():
        listed = Listed([entry.text], detect_language(theirs))
        if any(map(listed.is_in, theirs)) and not any(map(listed.is_in, others.iterator())):
            entry.delete()


def _forget_references(course: Course, references: Collection[str]) -> None:
    """Every row of a short-answer version has the question's references, which may be answers."""
    if not references:
        return
    masker = Roster.of(course).masker([], " ".join(references), is_prose=False)
    gone = {*references, *map(masker.mask, references)}
    # By code, since a researcher may have imported an export again.
    pseudonyms = Pseudonym.objects.filter(answer__question__assessment__course=course)
    for version in versions_holding(set(pseudonyms.values_list("code", flat=True))):
        if version.dataset.has_arguments:
            continue
        draft = Draft.of(version)
        # A name may have been masked since the version was frozen.
        cleaned = {
            joined: REFERENCE_SEPARATOR.join(
                one
                for one in joined.split(REFERENCE_SEPARATOR)
                if gone.isdisjoint([one, masker.mask(one)])
            )
            for joined in {row["reference_answer"] for row in draft.rows}
        }
        rows = [row | {"reference_answer": cleaned[row["reference_answer"]]} for row in draft.rows]
        if rows != draft.rows:
            retire(version, replace(draft, rows=rows))


def _keep_masking(course: Course, names: Collection[str]) -> None:
    """Masking learns names from the roster, and classmates' answers may still have this one.

    Only words that stand in those answers are kept, so nothing more is known than before.
    """
    own = {form for name in names for word in _WORD.findall(name) for form in spellings(word)}
    inflections = Inflections(own)
    for added in course.masked_names.all():
        words = _WORD.findall(added.text)
        if words and all(inflections.base(word) in own for word in words):
            added.delete()
    answers = Answer.objects.filter(question__assessment__course=course)
    written: set[str] = set()
    for text in answers.values_list("text", flat=True).iterator():
        written.update(_WORD.findall(text))
    masker = Masker(names, [], detect_language([" ".join(sorted(written)[:2000])]))
    for word in sorted(written):
        if inflections.base(word) in own and masker.mask(word) != word:
            course.masked_names.get_or_create(text=word)
