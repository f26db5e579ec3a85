"""An essay question as the grader sees it: clusters, candidates and coloured essays."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from essaygrade.analysis.models import Analysis, Cluster
from essaygrade.answers.models import Answer, Question
from essaygrade.grading.arguments import Passage
from essaygrade.grading.essay_marks import (
    can_go_unread,
    confirmed_arguments,
    live_arguments,
    standing_evidence,
    total_points,
)
from essaygrade.grading.learning import argument_scores
from essaygrade.grading.marks import marks_by_answer
from essaygrade.grading.models import Argument, Example, Mark

_CONTEXT = 70
_TYPICAL_WORDS = range(6, 36)


@dataclass(frozen=True)
class Quote:
    answer: Answer
    passage: Passage

    @property
    def text(self) -> str:
        return self.answer.text[self.passage.start : self.passage.end]

    @property
    def before(self) -> str:
        text = self.answer.text[: self.passage.start]
        return text if len(text) <= _CONTEXT else "…" + text[-_CONTEXT:].partition(" ")[2]

    @property
    def after(self) -> str:
        text = self.answer.text[self.passage.end :]
        return text if len(text) <= _CONTEXT else text[:_CONTEXT].rpartition(" ")[0] + "…"


@dataclass(frozen=True)
class Match:
    """How one passage stands with one argument."""

    argument: Argument
    quote: Quote
    present: bool | None
    score: float = 0

    @property
    def state(self) -> str:
        if self.present is None:
            return "suggested" if self.score > 0.5 else "unlikely"
        return "confirmed" if self.present else "rejected"


@dataclass(frozen=True)
class ClusterCard:
    cluster: Cluster
    members: list[Quote]
    """The most typical first."""
    named_as: Argument | None

    @property
    def students(self) -> int:
        return len({member.answer.pk for member in self.members})

    @property
    def typical(self) -> Quote:
        """A plain sentence near the centre, rather than a run-on, a fragment or a list item."""
        leading = self.members[: 1 + len(self.members) // 3]
        readable = (
            one
            for one in leading
            if one.text[0].isalpha() and len(one.text.split()) in _TYPICAL_WORDS
        )
        return next(readable, self.members[0])


@dataclass(frozen=True)
class ArgumentSummary:
    argument: Argument
    essays: int
    suggested: int


@dataclass(frozen=True)
class EssayRow:
    answer: Answer
    arguments: list[Argument]
    suggested: list[Argument]
    earned: Decimal
    mark: Mark | None

    @property
    def can_be_marked_unread(self) -> bool:
        return not self.mark and self.answer.is_readable and can_go_unread(self.arguments)


@dataclass(frozen=True)
class EssaySentence:
    gap: str
    """The white space before it."""
    quote: Quote
    matches: list[Match]

    @property
    def labels(self) -> list[Match]:
        """Confirmed arguments, then suggested ones."""
        order = ("confirmed", "suggested")
        return [match for state in order for match in self.matches if match.state == state]


class Essays:
    """One question's essays, read once per request."""

    def __init__(self, question: Question, analysis: Analysis) -> None:
        self.question = question
        self.analysis = analysis
        self.answers = question.current_answers().select_related("student").in_bulk()
        self.arguments = list(live_arguments(question))

    def clusters(self) -> list[ClusterCard]:
        """Those that most students made first."""
        members = defaultdict(list)
        sentences = self.analysis.sentences.filter(cluster__isnull=False, answer__is_current=True)
        rows = sentences.order_by("-typicality").values_list("cluster", "answer", "start", "end")
        for cluster_id, answer_id, start, end in rows:
            members[cluster_id].append(self._quote(Passage(answer_id, start, end)))
        examples = defaultdict(set)
        for example in Example.objects.filter(argument__in=self.arguments):
            examples[example.argument_id].add(Passage.of(example))

        cards = []
        for cluster in self.analysis.clusters.filter(pk__in=members):
            passages = {member.passage for member in members[cluster.pk]}
            named = (
                a for a in self.arguments if 2 * len(examples[a.pk] & passages) > len(passages)
            )
            cards.append(ClusterCard(cluster, members[cluster.pk], next(named, None)))
        return sorted(cards, key=lambda card: -card.students)

    def summaries(self) -> list[ArgumentSummary]:
        essays = Counter(argument for made in self._made.values() for argument in made)
        return [
            ArgumentSummary(argument, essays[argument], len(list(self._suggested(argument))))
            for argument in self.arguments
        ]

    def decided(self, argument: Argument) -> list[Match]:
        """The latest decision first."""
        decisions = self._decisions[argument.pk]
        return [
            Match(argument, self._quote(passage), decisions[passage])
            for passage in reversed(decisions)
        ]

    def candidates(self, argument: Argument, count: int) -> list[Match]:
        """Undecided sentences, the likeliest first."""
        scores = self._scores[argument.pk]
        undecided = [
            passage
            for passage, score in scores.items()
            if 0 < score < 1 and passage.answer_id in self.answers
        ]
        undecided.sort(key=lambda passage: -scores[passage])
        return [Match(argument, self._quote(one), None, scores[one]) for one in undecided[:count]]

    def rows(self) -> list[EssayRow]:
        marks = marks_by_answer(self.question)
        suggested = {a: {one.answer_id for one in self._suggested(a)} for a in self.arguments}
        return [
            EssayRow(
                answer,
                self._made[pk],
                [a for a in self.arguments if pk in suggested[a] and a not in self._made[pk]],
                total_points(self.question, self._made[pk]),
                marks.get(pk),
            )
            for pk, answer in self.answers.items()
        ]

    def sentences(self, answer: Answer) -> list[EssaySentence]:
        """Empty if the essay is blank or waits to be analysed."""
        sentences, position = [], 0
        for start, end in self.analysis.sentences.filter(answer=answer).values_list("start", "end"):
            quote = self._quote(Passage(answer.pk, start, end))
            matches = [self._match(argument, quote) for argument in self.arguments]
            sentences.append(EssaySentence(answer.text[position:start], quote, matches))
            position = end
        return sentences

    def _match(self, argument: Argument, quote: Quote) -> Match:
        decisions = self._decisions[argument.pk]
        verdicts = [decisions[passage] for passage in decisions if passage.overlaps(quote.passage)]
        present = any(verdicts) if verdicts else None
        return Match(argument, quote, present, self._scores[argument.pk][quote.passage])

    def _suggested(self, argument: Argument) -> Iterator[Passage]:
        # The model scores a decided sentence exactly 0 or 1, and no other.
        for passage, score in self._scores[argument.pk].items():
            if 0.5 < score < 1 and passage.answer_id in self.answers:
                yield passage

    def _quote(self, passage: Passage) -> Quote:
        return Quote(self.answers[passage.answer_id], passage)

    @cached_property
    def _scores(self) -> dict[int, dict[Passage, float]]:
        return argument_scores(self.analysis, self.arguments)

    @cached_property
    def _made(self) -> defaultdict[int, list[Argument]]:
        return confirmed_arguments(self.question)

    @cached_property
    def _decisions(self) -> defaultdict[int, dict[Passage, bool]]:
        decisions: defaultdict[int, dict[Passage, bool]] = defaultdict(dict)
        for evidence in standing_evidence().filter(argument__in=self.arguments):
            decisions[evidence.argument_id][Passage.of(evidence)] = bool(evidence.present)
        return decisions
