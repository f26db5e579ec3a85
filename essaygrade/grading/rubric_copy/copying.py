"""Copying a rubric and references to a question, in any course. Nothing there is replaced."""

from dataclasses import replace
from decimal import Decimal

from django.db.models import Count, Q
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Role, User
from essaygrade.grading.criteria.editing import add_criteria, new_among
from essaygrade.grading.decisions import totals
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.questions import apply_settings
from essaygrade.grading.decisions.rubric import live_arguments, live_items, require_within_maximum
from essaygrade.grading.essays.arguments import Details, add_argument
from essaygrade.grading.models import Action, ActionKind, Argument, RubricEntry
from essaygrade.grading.rubric_copy.files import CopiedEntry, Rubric, name_key
from essaygrade.grading.short_answers.rubric_items import add_item


def sources_for(user: User, question: Question) -> list[Question]:
    """The user's questions that have something to give this one, closest in wording first.

    Each has `entries`, the size of its rubric.
    """
    relation = "arguments" if question.is_essay else "rubric_items"
    found = (
        Question.objects.filter(
            assessment__course__in=user.memberships.filter(role=Role.INSTRUCTOR).values("course"),
            kind=question.kind,
        )
        .exclude(pk=question.pk)
        .annotate(entries=_live(relation) + _live("criteria"))
        .select_related("assessment__course")
    )

    def rank(source: Question) -> tuple[float, bool, int]:
        shared = likeness(str(question), str(source))
        return shared, bool(getattr(source, "entries", 0)), source.pk

    return sorted((one for one in found if one.entries or one.references), key=rank, reverse=True)


def _live(relation: str) -> Count:
    return Count(relation, filter=Q(**{f"{relation}__is_deleted": False}), distinct=True)


def scaled(rubric: Rubric, max_points: Decimal) -> Rubric:
    """The rubric for another maximum."""
    ratio = float(max_points / rubric.max_points)
    return replace(
        rubric,
        max_points=max_points,
        floor=totals.scaled(rubric.floor, ratio),
        cap=None if rubric.cap is None else totals.scaled(rubric.cap, ratio),
        entries=[replace(one, **one.scaled(ratio)) for one in rubric.entries],
        criteria=[one.times(ratio) for one in rubric.criteria],
    )


def fits(rubric: Rubric, max_points: Decimal) -> bool:
    sizes = [rubric.floor, rubric.cap or 0, *(abs(one.points) for one in rubric.entries)]
    sizes += [one.size for one in rubric.criteria]
    return all(size <= max_points for size in sizes)


def taken_names(question: Question) -> set[str]:
    entries = live_arguments(question) if question.is_essay else live_items(question)
    return set(map(name_key, entries.values_list("name", flat=True)))


def require_same_kind(question: Question, rubric: Rubric) -> None:
    if rubric.kind != question.kind:
        raise Refused(
            _("That rubric is for short answers, and this question is an essay.")
            if question.is_essay
            else _("That rubric is for an essay, and this question has short answers.")
        )


def copy_rubric(
    actor: User, question: Question, rubric: Rubric, *, scale: bool = True, summing: bool = True
) -> list[str]:
    """Add a rubric's entries and references to a question, as one action.

    Returns the names that the question had already, whose entries stay as they are. `summing`
    brings the floor, the cap and whether a mark starts from full.
    """
    with acting(actor, question, ActionKind.COPY_RUBRIC) as action:
        require_same_kind(question, rubric)
        rubric = scaled(rubric, question.max_points) if scale else rubric
        taken = taken_names(question)
        for entry in rubric.entries:
            if name_key(entry.name) not in taken:
                _add(action, entry)
        add_criteria(action, rubric.criteria)
        new = new_references(question, rubric)
        names = ("floor", "cap", "starts_from_full") if summing else ()
        settings = {name: getattr(rubric, name) for name in names}
        apply_settings(action, references=[*question.references, *new], **settings)
        if not action.has_changes:
            raise Refused(_("This question has all of that already."))
        action.details.pop("name", None)  # the first entry's
    return [entry.name for entry in rubric.entries if name_key(entry.name) in taken]


def _add(action: Action, entry: CopiedEntry) -> None:
    require_within_maximum(action.question, entry.name, entry.points)
    added: RubricEntry = (
        _add_argument(action, entry)
        if action.question.is_essay
        else add_item(action, entry.name, entry.points, entry.comment)
    )
    if entry.exact:
        # Not an edit, which an undo would take back even from an entry that has to stay.
        added.exact = entry.exact
        added.save(update_fields=["exact"])


def _add_argument(action: Action, entry: CopiedEntry) -> Argument:
    question = action.question
    parents = {name_key(one.name): one.pk for one in live_arguments(question).filter(parent=None)}
    details = Details(
        description=entry.description,
        comment=entry.comment,
        stance=entry.stance,
        parent_id=parents.get(name_key(entry.nested_in)),
        counts_at_most=entry.counts_at_most,
    )
    if entry.colour is not None:
        details["colour"] = entry.colour
    return add_argument(action, entry.name, entry.points, **details)


def new_names(question: Question, rubric: Rubric) -> list[str]:
    """Of what copying the rubric would add to the question's."""
    taken = taken_names(question)
    names = [entry.name for entry in rubric.entries if name_key(entry.name) not in taken]
    return names + [one.name for one in new_among(question, rubric.criteria)]


def new_references(question: Question, rubric: Rubric) -> list[str]:
    known = {text.strip() for text in question.references}
    return [text for text in rubric.references if text.strip() not in known]


def likeness(one: str, other: str) -> float:
    """How alike two wordings are, from 0 to 1."""
    ours, theirs = _trigrams(one), _trigrams(other)
    return len(ours & theirs) / len(ours | theirs)


def _trigrams(text: str) -> set[str]:
    padded = f"  {name_key(text)} "
    return {padded[start : start + 3] for start in range(len(padded) - 2)}
