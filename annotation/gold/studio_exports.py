"""A Label Studio JSON export as a project, so that it can be adjudicated and frozen here."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from django.utils.text import slugify
from django.utils.translation import gettext as _

from annotation.gold.drafts import UNKNOWN, Source
from annotation.label_studio.tasks import Region, Task, region_id
from annotation.labels.codebook import Codebook
from annotation.labels.collecting import collect
from annotation.models import Annotation, Dataset, Essay, Project
from annotation.sharing.permission import hold_withdrawals
from essaygrade.core.errors import Refused
from essaygrade.core.wording import clean_label
from ml import split_sentences
from ml.text.sentences import Span


def import_export(dataset: Dataset, listed: list[object], descriptions: Mapping[str, str]) -> int:
    """Store an export as a project, and return how many essays were left out as withdrawn."""
    given = [_task(one, number) for number, one in enumerate(listed, 1)]
    withdrawn = hold_withdrawals()
    tasks = [task for task in given if task.code not in withdrawn and task.data["text"].strip()]
    counts = Counter(
        len({one.user_id for one in task.submissions if not one.is_skip}) for task in tasks
    )
    if not any(counts):
        raise Refused(_("This export has no annotations."))
    if len(prompts := {str(task.data.get("prompt") or "") for task in tasks} - {""}) > 1:
        raise Refused(_("This export has several prompts. Export each question's tasks apart."))
    project = Project.objects.create(
        dataset=dataset,
        cohort=slugify(dataset.title) or f"essays-{dataset.pk}",
        prompt=prompts.pop() if prompts else "",
        source=Source.EXPORT,
        annotators_per_essay=min(filter(None, counts)),
    )
    essays: dict[str, Essay] = {}
    for place, task in enumerate(tasks):
        essay = essays.setdefault(task.code, _essay(project, task))
        if essay.text != task.data["text"]:
            raise Refused(_("Two different essays have the id “%(id)s”.") % {"id": task.code})
        tasks[place] = _by_offsets(task, essay)
    Essay.objects.bulk_create(essays.values())
    collect(project, tasks, {})
    # The ids are another server's.
    project.essays.update(task_id=None)
    Annotation.objects.filter(essay__project=project).update(task_id=None)
    codebook = Codebook(project)
    for name, description in descriptions.items():
        if label := codebook.find(clean_label(name)):
            label.description = clean_label(description)
            label.save()
    return len({task.code for task in given} & withdrawn)


def _task(given: object, number: int) -> Task:
    data = given.get("data") if isinstance(given, dict) else None
    if not (isinstance(given, dict) and isinstance(data, dict)):
        raise Refused(
            _(
                "Item %(number)s is not a Label Studio task. Export the project as JSON, not "
                "JSON-MIN; or give sentences as JSON Lines, one object on each line."
            )
            % {"number": number}
        )
    text = data.get("text", data.get("essay"))
    if not isinstance(text, str):
        raise Refused(_("Task %(number)s has no “text” in its data.") % {"number": number})
    code = data.get("essay_id", f"task-{given.get('id', number)}")
    return Task.read(given | {"id": number, "data": data | {"text": text, "essay_id": code}})


def _essay(project: Project, task: Task) -> Essay:
    """Its sentences are the regions that annotators were given, if those cover the text."""
    text = task.data["text"]
    spans = [Span(*span) for span in task.spans]
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    gaps = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    if any(later < edge for edge, later in pairwise(edges)) or "".join(gaps).strip():
        spans = split_sentences(text)
    suggesters = {True: "an unknown model", False: "", None: UNKNOWN}
    return Essay(
        project=project,
        code=task.code,
        first_code=task.code,
        text=text,
        spans=spans,
        suggested_by=suggesters[task.was_prelabelled],
    )


def _by_offsets(task: Task, essay: Essay) -> Task:
    """Another project's region ids mean nothing here, and its annotators may have drawn freely."""
    is_prefilled = task.spans == essay.spans
    # Where no sentences were given, one that has no region was read and left unlabelled.
    blanks = [Region(region_id(n), start, end, ()) for n, (start, end) in enumerate(essay.spans)]
    submissions = [
        replace(
            one,
            regions=[*([] if is_prefilled else blanks), *(replace(r, id="") for r in one.regions)],
        )
        for one in task.submissions
    ]
    return replace(task, submissions=submissions)
