"""A version from a project's settled labels, or from a course's marks on short answers."""

from collections.abc import Callable, Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.gold.drafts import Draft, Origin, Provenance, Row, Source
from annotation.gold.versions import issue
from annotation.labels.adjudication import Standing, standings
from annotation.labels.codebook import Codebook
from annotation.masking.masked_names import masker_for
from annotation.models import Dataset, Project, Share, Version
from annotation.projects import live_project, lock_project
from annotation.sharing.permission import lock_course, pseudonyms, shared_answers
from annotation.withdrawal.remasking import remask, remask_title
from annotation.withdrawal.students import erase_excluded
from essaygrade.core.errors import Refused
from essaygrade.grading.api import marks_by_answer
from essaygrade.grading.models import How, Mark
from ml.datasets.graded_files import REFERENCE_SEPARATOR


def freeze(
    dataset: Dataset,
    *,
    finished_only: bool = False,
    top_level_only: bool = False,
    all_marks: bool = False,
) -> Version:
    """Issue a dataset's next version.

    It is refused while annotated essays have open disagreements, unless `finished_only`. Leaving
    those essays out unasked would make the dataset easier than the class.
    """
    if dataset.course:
        erase_excluded(dataset.course)
    project = live_project(dataset)
    if project:
        remask(project)
    remask_title(dataset)
    with transaction.atomic():
        lock_course(dataset.course_id)
        if project:
            return issue(dataset, _arguments(project, finished_only, top_level_only))
        if dataset.has_arguments:
            raise Refused(_("There are no annotations to freeze."))
        return issue(dataset, _short_answers(dataset, all_marks))


def _arguments(project: Project, finished_only: bool, top_level_only: bool) -> Draft:
    lock_project(project)
    codebook = Codebook(project)
    everything = standings(codebook)
    if not finished_only and any(one.has_enough and not one.is_finished for one in everything):
        raise Refused(
            _("Some sentences still need a decision. Adjudicate them, or leave their essays out.")
        )
    # A resubmission is nearly its first version, and would flatter any search.
    finished = list({one.essay.first_code: one for one in everything if one.is_finished}.values())
    if not finished:
        raise Refused(_("No essay has all its annotations and decisions yet."))
    if project.source == Source.COURSE:
        finished.sort(key=lambda one: one.essay.code)

    # Labels are not masked. They are written by people who have seen only masked text, and
    # masking one would tell its writer who is on the roster.
    parents, labels = codebook.parents(), codebook.labels.values()
    written = {
        one.name: parents.get(one.name, one.name) if top_level_only else one.name for one in labels
    }

    def names(given: Iterable[str]) -> list[str]:
        return sorted({written[name] for name in given})

    rows = [
        {
            "cohort": project.cohort,
            "prompt": project.prompt,
            "essay_id": one.essay.code,
            "position": sentence.position,
            "text": text,
            "labels": names(sentence.gold or ()),
        }
        for one in finished
        for sentence, text in zip(one.sentences, one.essay.sentences, strict=True)
    ]
    annotators = sorted({each.annotator for one in finished for each in one.annotations})
    numbers = {who: str(number) for number, who in enumerate(annotators, 1)}
    provenance = Provenance(
        source=project.source,
        annotators_per_essay=project.annotators_per_essay,
        top_level_only=top_level_only,
        unfinished_essays=len({one.essay.first_code for one in everything}) - len(finished),
    )
    return Draft(
        rows,
        provenance,
        {one.name: one.description for one in labels if one.description},
        dict(parents),
        {one.essay.code: _origin(one, numbers, names) for one in finished},
    )


def _origin(
    standing: Standing, numbers: dict[str, str], names: Callable[[Iterable[str]], list[str]]
) -> Origin:
    return Origin(
        votes=[
            {numbers[who]: names(labels) for who, labels in votes.items()}
            for votes in standing.independent_votes()
        ],
        annotators=sorted(numbers[one.annotator] for one in standing.annotations),
        adjudicated=sum(one.decided is not None for one in standing.sentences),
        suggested_by=standing.essay.suggested_by,
    )


def _short_answers(dataset: Dataset, all_marks: bool) -> Draft:
    rows = [row for share in dataset.shares.all() for row in _marked_answers(share, all_marks)]
    if not rows:
        raise Refused(
            _("No shared answer has a mark yet.")
            if all_marks
            else _("No shared answer has a mark that a person gave after reading it individually.")
        )
    return Draft(rows, Provenance(source=Source.COURSE, all_marks=all_marks))


def _marked_answers(share: Share, all_marks: bool) -> list[Row]:
    question, answers = share.question, shared_answers(share)
    marks = marks_by_answer(question)
    marks = {pk: mark for pk, mark in marks.items() if all_marks or mark.how == How.READ}
    masker = masker_for(question)
    asked = {
        "question_id": f"q{share.pk}",
        "question": masker.mask(str(question)),
        "reference_answer": REFERENCE_SEPARATOR.join(map(masker.mask, question.references)),
    }
    rows = []
    for code, answer in pseudonyms(a for a in answers if a.pk in marks and a.is_readable).items():
        mark = marks[answer.pk]
        score = float((mark.points or 0) / question.max_points)
        label = "correct" if score >= 1 else "partially_correct" if score else "incorrect"
        rows.append(
            asked
            | {"answer_id": code, "answer": masker.mask(answer.text), "label": label}
            | {"correct": int(score >= 1), "score": round(score, 4), "marked": _how(mark)}
        )
    return rows


def _how(mark: Mark) -> str:
    return f"{mark.how}_unseen" if mark.how == How.GROUP and not mark.was_shown else mark.how
