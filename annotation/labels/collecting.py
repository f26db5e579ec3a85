"""Storing what annotators did, from a sync or from an export."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction

from annotation.label_studio.findings import Finding, Kind
from annotation.label_studio.regions import match_regions
from annotation.label_studio.tasks import LabelPath, Submission, Task
from annotation.labels.codebook import Codebook
from annotation.models import Annotation, AnnotationState, Essay, Project
from annotation.projects import lock_project, request_sync


@transaction.atomic
def collect(
    project: Project,
    tasks: Sequence[Task],
    emails: Mapping[int, str],
    invented: Iterable[LabelPath] = (),
) -> None:
    """Store the annotations of a project's tasks.

    `tasks` are all that the project has. What a missing task held stays as it was.
    """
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
        findings += [
            {"kind": Kind.CHANGED_TEXT, "task": task.id, "essay": essay.code}
            for task in own
            if task.data.get("text") != essay.text and not essay.is_outdated
        ]
        _collect_essay(essay, own, codebook, emails)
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


@transaction.atomic
def collect_task(project: Project, task: Task, emails: Mapping[int, str]) -> None:
    lock_project(project)
    for essay in project.essays.filter(code=task.code):
        _collect_essay(essay, [task], Codebook(project), emails)


def _collect_essay(
    essay: Essay, tasks: list[Task], codebook: Codebook, emails: Mapping[int, str]
) -> None:
    by_id = {task.id: task for task in tasks}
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
        old = stored.get(annotator)
        if old and old.state != AnnotationState.SKIPPED and not done:
            continue  # Skipping an essay that was sent again takes nothing back.
        stored.pop(annotator, None)
        # What was read stands, even if the task's text has been changed under it since.
        revision = f"{latest.saved_at} {len(done)}"
        source = latest.task_id, latest.id, revision
        if old and latest.saved_at and (old.task_id, old.remote_id, old.revision) == source:
            continue
        new = _read(essay, by_id[latest.task_id], latest, codebook)
        new.pk, new.annotator, new.revision = old.pk if old else None, annotator, revision
        if len(done) > 1:
            new.findings.append({"kind": Kind.REPEATED})
        new.save()

    for old in stored.values():
        if old.task_id in by_id:
            if old.state == AnnotationState.SKIPPED:
                old.delete()
            elif old.state == AnnotationState.SUBMITTED:
                Annotation.objects.filter(pk=old.pk).update(
                    state=AnnotationState.DELETED, revision=""
                )


def _read(essay: Essay, task: Task, given: Submission, codebook: Codebook) -> Annotation:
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
        text = str(task.data.get("text"))
        if essay.is_outdated and len(task.spans) == len(essay.spans):
            matched = match_regions(given.regions, text, task.spans)
        else:
            is_ours = text == essay.text
            matched = match_regions(given.regions, essay.text, essay.spans, is_text_ours=is_ours)
        annotation.labels = [
            None if paths is None else sorted(set(filter(None, map(codebook.learn, paths))))
            for paths in matched.paths
        ]
        annotation.findings = matched.findings
        if not given.is_independent:
            annotation.findings.append({"kind": Kind.OTHER_HANDS})
    return annotation
