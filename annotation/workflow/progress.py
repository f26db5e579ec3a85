"""How far a project has come, by essay and by annotator, and what its syncs have reported."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import cast

from annotation.gold.drafts import UNKNOWN
from annotation.label_studio.findings import EXPLANATIONS, Finding, Kind
from annotation.labels.adjudication import Standing
from annotation.models import Annotation, AnnotationState, Project
from annotation.sharing.permission import copied_ids, shared_answers
from ml.evaluation.agreement import Agreement, measure_agreement


@dataclass
class Annotator:
    name: str
    states: Counter[str] = field(default_factory=Counter)
    sentences: int = 0
    labels: int = 0
    seconds: list[float] = field(default_factory=list)

    @property
    def labels_per_sentence(self) -> float | None:
        return self.labels / self.sentences if self.sentences else None

    @property
    def median_minutes(self) -> float | None:
        return median(self.seconds) / 60 if self.seconds else None


@dataclass(frozen=True)
class Progress:
    essays: int
    annotated: int
    finished: int
    prelabelled: int
    open_sentences: int
    annotators: list[Annotator]
    agreement: Agreement


@dataclass(frozen=True)
class Report:
    finding: Finding
    annotation: Annotation | None = None

    @property
    def explanation(self) -> str:
        return str(EXPLANATIONS[Kind(self.finding["kind"])])


def progress_of(standings: Sequence[Standing]) -> Progress:
    annotators: dict[str, Annotator] = {}
    for standing in standings:
        for one in standing.essay.annotations.all():
            annotator = annotators.setdefault(one.annotator, Annotator(one.annotator))
            annotator.states[one.state] += 1
        for one in standing.annotations:
            annotator = annotators[one.annotator]
            annotator.sentences += len(standing.sentences)
            annotator.labels += sum(len(s.votes[one.annotator] or ()) for s in standing.sentences)
            annotator.seconds += [one.seconds] if one.seconds else []
    ready = [one for one in standings if one.has_enough]
    return Progress(
        essays=len(standings),
        annotated=len(ready),
        finished=sum(one.is_finished for one in ready),
        prelabelled=sum(one.essay.suggested_by not in ("", UNKNOWN) for one in standings),
        open_sentences=sum(sentence.gold is None for one in ready for sentence in one.sentences),
        annotators=[annotators[name] for name in sorted(annotators)],
        agreement=measure_agreement(unit for one in standings for unit in one.independent_votes()),
    )


def count_unsent(project: Project, standings: Sequence[Standing]) -> int:
    """How many essays sending would add: new ones, and unfinished ones that Label Studio lacks."""
    gone = _gone(project)
    unfinished = [one.essay for one in standings if not one.has_enough]
    count = sum(project.is_missing or not one.task_id or one.code in gone for one in unfinished)
    for share in project.dataset.shares.all():
        copied = copied_ids(share)
        if share.question.is_essay:
            count += sum(answer.pk not in copied for answer in shared_answers(share))
    return count


def reports_on(project: Project, standings: Sequence[Standing]) -> Iterator[Report]:
    yield from map(Report, project.findings)
    gone = _gone(project)
    for standing in standings:
        essay = standing.essay
        where = {"essay": essay.code, "task": None if essay.code in gone else essay.task_id}
        for one in essay.annotations.all():
            is_counted = one.state == AnnotationState.SUBMITTED
            for finding in one.findings if is_counted else [{"kind": Kind(one.state)}]:
                yield Report(cast(Finding, finding | where), one)


def _gone(project: Project) -> set[str]:
    return {one["essay"] for one in project.findings if one["kind"] == Kind.TASK_GONE}
