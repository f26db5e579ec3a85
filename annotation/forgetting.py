"""What research must do when a student is erased or a course is deleted."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from annotation.gold.drafts import Draft
from annotation.gold.versions import retire, versions_holding
from annotation.identities import excluded_students
from annotation.masking import Masker
from annotation.models import Exclusion, Project, Pseudonym, Share, Version
from annotation.name_forms import Inflections, spellings
from annotation.remasking import remask
from annotation.rosters import masker_for
from annotation.withdrawal import copies_of, end_research, erase_copies, forget_if_empty
from essaygrade.answers.models import Answer
from essaygrade.courses.models import Course, Student
from ml.datasets.graded_files import REFERENCE_SEPARATOR
from ml.text.languages import detect_language

_WORD = re.compile(r"[^\W\d_]{2,200}")


@contextmanager
def forgetting_students(
    course: Course,
    students: Collection[Student],
    exclusions: Collection[Exclusion],
    names: Collection[str],
) -> Iterator[None]:
    """Withdraw their work, so that the block can delete it, and then mend what relied on them."""
    erase_copies(copies_of(students))
    # While the roster still has the name.
    for project in Project.objects.filter(dataset__course=course):
        remask(project)
    excluded = [one for one in excluded_students(course) if one not in students]
    ending = course.exclusions.filter(pk__in=[one.pk for one in exclusions])
    ending |= course.exclusions.filter(student__in=students)
    excluded_by = ending.values_list("excluded_by", flat=True).first()
    ending.delete()
    yield
    # The same person's work that was not chosen for erasure must not become shareable.
    if excluded_by:
        for one in set(excluded) - set(excluded_students(course)):
            details = {"key": one.key, "name": one.name, "email": one.email}
            course.exclusions.create(student=one, excluded_by_id=excluded_by, **details)
    _keep_masking(course, names)


def forget_references(course: Course, references: Collection[str]) -> None:
    """Every row of a short-answer version has the question's references, which may be answers."""
    if not references:
        return
    masker = masker_for(course, references, is_prose=False)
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


def forget_course(course: Course) -> None:
    """End all its research use. Only a project's bare row waits for Label Studio to delete it."""
    # First, or the withdrawal would issue successors to them.
    Version.objects.filter(dataset__course=course).delete()
    erase_copies(Pseudonym.objects.filter(answer__question__assessment__course=course))
    for share in Share.objects.filter(question__assessment__course=course):
        end_research(share)
    Project.objects.filter(dataset__course=course).update(guidelines="")
    for dataset in course.datasets.filter(project=None):
        forget_if_empty(dataset)
    course.datasets.update(title="—", licence="", credit="")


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
