"""A question's first arguments, from a gold version's labels."""

from collections import defaultdict
from decimal import Decimal

from annotation.gold.versions import cohort_named
from annotation.labels.codebook import MAX_NAME_LENGTH
from annotation.models import Essay, Version
from essaygrade.answers.models import Question
from essaygrade.core.wording import clean_label
from essaygrade.courses.models import User
from essaygrade.grading.api import Passage, acting, add_argument, live_arguments, write_examples
from essaygrade.grading.models import ActionKind
from ml.datasets.cohorts import LabelledCohort


def add_arguments_from_gold(
    actor: User, question: Question, version: Version, cohort_name: str
) -> int:
    """Add a cohort's labels to a question as arguments, and return how many are new.

    They are worth nothing, and gold sentences only suggest. It is one action, so the instructor can
    undo it.
    """
    cohort = cohort_named(version, cohort_name)
    parents = {
        name: version.parents[name] for name in cohort.label_names if name in version.parents
    }
    with acting(actor, question, ActionKind.COPY_RUBRIC) as action:
        action.details["name"] = str(version)
        examples = _examples(question, cohort)
        arguments = {one.name.casefold(): one for one in live_arguments(question)}
        before = len(arguments)
        for label in dict.fromkeys([*parents.values(), *cohort.label_names]):
            if _key(label) not in arguments:
                parent = arguments.get(_key(parents.get(label, "")))
                arguments[_key(label)] = add_argument(
                    action,
                    clean_label(label)[:MAX_NAME_LENGTH],
                    Decimal(0),
                    # Without examples or a description, nothing would be suggested.
                    description=version.descriptions.get(label, "" if examples[label] else label),
                    parent_id=parent.pk if parent and not parent.parent_id else None,
                )
            write_examples(action, arguments[_key(label)], examples[label])
    return len(arguments) - before


def _key(label: str) -> str:
    return clean_label(label)[:MAX_NAME_LENGTH].strip().casefold()


def _examples(question: Question, cohort: LabelledCohort) -> defaultdict[str, list[Passage]]:
    """Where the gold sentences lie in this question's own answers, if they came from it."""
    answers = dict(question.current_answers().values_list("pseudonym__code", "pk"))
    copies = Essay.objects.filter(project__dataset__shares__question=question)
    spans = dict(copies.values_list("code", "answer_spans"))
    examples = defaultdict(list)
    for code, labelled in zip(cohort.essay_ids, cohort.labels_by_essay(), strict=True):
        if code in answers and len(spans.get(code, ())) == len(labelled):
            for span, labels in zip(spans[code], labelled, strict=True):
                for label in labels:
                    examples[label].append(Passage(answers[code], *span))
    return examples
