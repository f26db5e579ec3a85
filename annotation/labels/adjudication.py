"""Where each sentence stands between its annotators, and deciding its gold labels."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.label_studio.findings import Kind
from annotation.labels.codebook import Codebook
from annotation.models import Annotation, AnnotationState, Essay, GoldDecision, Project
from annotation.projects import lock_project
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from ml.evaluation.agreement import Labels

Votes = dict[str, Labels | None]
"""By annotator. None where they deleted the sentence's region."""


@dataclass(frozen=True)
class Sentence:
    """A sentence with its annotators' labels and any decision on them."""

    essay: Essay
    position: int
    votes: Votes
    stray: Mapping[str, list[str]]
    """By annotator, the labels of regions that touch it and fit no sentence."""
    decided: Labels | None
    is_stale: bool
    """The annotations have changed since the decision."""

    @property
    def text(self) -> str:
        return self.essay.text[slice(*self.essay.spans[self.position])]

    @cached_property
    def unanimous(self) -> Labels | None:
        given = set(self.votes.values())
        return given.pop() if len(given) == 1 and not self.stray else None

    @property
    def gold(self) -> Labels | None:
        if self.decided is None:
            return self.unanimous
        return None if self.is_stale and self.decided != self.unanimous else self.decided

    @property
    def state(self) -> str:
        """A digest of the votes and the decision.

        A page posts it back, so that nobody decides on what they have not seen.
        """
        shown = [*sorted(self.votes.items()), ("", self.decided)]
        written = [(who, None if labels is None else sorted(labels)) for who, labels in shown]
        return hashlib.sha256(repr(written).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Standing:
    """How far one essay's annotation and adjudication have come."""

    essay: Essay
    annotations: list[Annotation]
    """Those that count."""
    sentences: list[Sentence]
    has_enough: bool

    @property
    def is_finished(self) -> bool:
        return self.has_enough and all(one.gold is not None for one in self.sentences)

    def independent_votes(self) -> list[dict[str, Labels]]:
        """By sentence, the votes that agreement may be measured on."""
        names = {one.annotator for one in self.annotations if one.is_independent}
        return [
            {
                who: labels
                for who, labels in one.votes.items()
                if who in names and labels is not None
            }
            for one in self.sentences
        ]


def standings(codebook: Codebook, essay_id: int | None = None) -> list[Standing]:
    """How far each of the project's essays has come, or one of them."""
    project = codebook.project
    essays = project.essays.filter(pk=essay_id) if essay_id else project.essays.all()
    return [
        _standing(essay, codebook, project.annotators_per_essay)
        for essay in essays.prefetch_related("annotations", "decisions")
    ]


@transaction.atomic
def decide_gold(
    actor: User, essay: Essay, position: int, label_ids: Iterable[int] | None, seen: str = ""
) -> None:
    """Record a sentence's gold labels, or with None take the decision back."""
    project: Project = essay.project
    lock_project(project)
    codebook = Codebook(project)
    found = [one for one in standings(codebook, essay.pk) if one.annotations]
    if not found or position not in range(len(essay.spans)):
        raise Refused(_("That sentence has no annotations."))
    wanted = set(label_ids or ())
    if seen not in ("", found[0].sentences[position].state) or wanted - codebook.labels.keys():
        raise Refused(
            _("This sentence's annotations, labels or decision have just changed. Reload the page.")
        )
    if label_ids is None:
        essay.decisions.filter(position=position).delete()
        return
    essay.decisions.update_or_create(
        position=position,
        defaults={
            "labels": sorted(codebook.labels[pk].name for pk in wanted),
            "basis": {one.annotator: one.labels[position] for one in found[0].annotations},
            "decided_by": actor,
        },
    )


def _standing(essay: Essay, codebook: Codebook, needed: int) -> Standing:
    counted = [one for one in essay.annotations.all() if one.state == AnnotationState.SUBMITTED]
    decisions = {one.position: one for one in essay.decisions.all()}
    stray: dict[int, dict[str, list[str]]] = {}
    for one in counted:
        for finding in one.findings:
            for position in finding["positions"] if finding["kind"] == Kind.UNMATCHED else ():
                stray.setdefault(position, {}).setdefault(one.annotator, []).extend(
                    finding["labels"]
                )

    def resolved(spellings: Mapping[str, list[str] | None]) -> Votes:
        return {who: None if s is None else codebook.names(s) for who, s in spellings.items()}

    def sentence(position: int, decision: GoldDecision | None) -> Sentence:
        votes = resolved({one.annotator: one.labels[position] for one in counted})
        return Sentence(
            essay,
            position,
            votes,
            stray.get(position, {}),
            codebook.names(decision.labels) if decision else None,
            is_stale=bool(decision and resolved(decision.basis) != votes),
        )

    sentences = [sentence(place, decisions.get(place)) for place in range(len(essay.spans))]
    return Standing(essay, counted, sentences, len(counted) >= needed)
