"""Storing what annotators did, from a sync or from an export."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction

from annotation.codebook import Codebook
from annotation.findings import Finding, Kind
from annotation.label_studio.regions import match_regions
from annotation.label_studio.tasks import LabelPath, Submission, Task
from annotation.models import Annotation, AnnotationState, Essay, Project
from annotation.projects import lock_project, request_sync

_FIELDS = ("state", "labels", "findings", "is_independent", "seconds", "remote_id", "task_id")


@transaction.atomic
def collect(
    project: Project,
    tasks: Sequence[Task],
    emails: Mapping[int, str],
    invented: Iterable[LabelPath] = (),
) -> None:
    """`tasks` are all that the project has. What a missing task held stays as it was."""
    lock_project(project)
    codebook = Codebook(project)
    for path in invented:
        codebook.learn(path)
    by_code = defaultdict(list)
    for task in tasks:
        by_code[task.code].append(task)
    findings: list[Finding] = []
    for essay in project.essays.prefetch_related("annotations"):
        own = by_code.pop(essay.code, [])
        edited = {task.id for task in own if task.data.get("text") != essay.text}
        if not essay.is_outdated:
            findings += [
                {"kind": Kind.CHANGED_TEXT, "task": pk, "essay": essay.code} for pk in edited
            ]
        if own or essay.task_id:
            _collect_essay(essay, own, edited, codebook, emails)
        if own and essay.task_id != own[0].id:
            Essay.objects.filter(pk=essay.pk).update(task_id=own[0].id)
        elif essay.task_id and not own:
            findings.append({"kind": Kind.TASK_GONE, "essay": essay.code})
    findings += [{"kind": Kind.FOREIGN_TASK, "task": t.id} for own in by_code.values() for t in own]
    project.findings = findings
    project.save(update_fields=["findings"])


@transaction.atomic
def count_again(annotation: Annotation) -> None:
    """Bring back an annotation that was deleted in Label Studio by mistake."""
    lock_project(annotation.essay.project)
    deleted = Annotation.objects.filter(pk=annotation.pk, state=AnnotationState.DELETED)
    deleted.update(state=AnnotationState.SUBMITTED, task_id=None)
    request_sync(annotation.essay.project)


def _collect_essay(
    essay: Essay, tasks: list[Task], edited: set[int], codebook: Codebook, emails: Mapping[int, str]
) -> None:
    stored = {one.annotator: one for one in essay.annotations.all()}
    # An account that has been removed there keeps the name that it had here.
    authors = {(one.task_id, one.remote_id): one.annotator for one in stored.values()}
    by_annotator = defaultdict(list)
    for one in (one for task in tasks for one in task.submissions):
        listed = one.email or emails.get(one.user_id or 0) or f"user {one.user_id or 0}"
        by_annotator[authors.get((one.task_id, one.id), listed)].append(one)

    for annotator, submissions in by_annotator.items():
        done = [one for one in submissions if not one.is_skip]
        latest = max(done or submissions, key=lambda one: (one.saved_at, one.id))
        new = _read(essay, latest, codebook, is_text_ours=latest.task_id not in edited)
        if len(done) > 1:
            new.findings.append({"kind": Kind.REPEATED})
        old = stored.get(annotator)
        if old and old.state != AnnotationState.SKIPPED and not done:
            continue  # Skipping an essay that was sent again takes nothing back.
        stored.pop(annotator, None)
        if old is None or any(getattr(old, name) != getattr(new, name) for name in _FIELDS):
            new.pk, new.annotator = old.pk if old else None, annotator
            new.save()

    for old in stored.values():
        if old.task_id in {task.id for task in tasks}:
            if old.state == AnnotationState.SKIPPED:
                old.delete()
            elif old.state == AnnotationState.SUBMITTED:
                Annotation.objects.filter(pk=old.pk).update(state=AnnotationState.DELETED)


def _read(essay: Essay, given: Submission, codebook: Codebook, *, is_text_ours: bool) -> Annotation:
    annotation = Annotation(
        essay=essay,
        state=AnnotationState.SKIPPED if given.is_skip else AnnotationState.SUBMITTED,
        labels=[],
        is_independent=given.is_independent,
        seconds=given.seconds,
        remote_id=given.id,
        task_id=given.task_id,
    )
    if not given.is_skip:
        matched = match_regions(given.regions, essay.text, essay.spans, is_text_ours=is_text_ours)
        annotation.labels = [
            None if paths is None else sorted(set(filter(None, map(codebook.learn, paths))))
            for paths in matched.paths
        ]
        annotation.findings = matched.findings
        if not given.is_independent:
            annotation.findings.append({"kind": Kind.OTHER_HANDS})
    return annotation
