"""The job that brings a project here and its twin in Label Studio into line.

It compares the two sides instead of replaying changes, so it can be cut off and run again.
"""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.label_studio import screen
from annotation.label_studio.client import Client
from annotation.label_studio.connection import label_studio
from annotation.label_studio.tasks import Json, Region, Task, new_task, sentence_regions
from annotation.labels.adjudication import Standing, standings
from annotation.labels.codebook import Codebook
from annotation.labels.collecting import collect, collect_task
from annotation.labels.suggesting import suggest
from annotation.models import Annotation, Essay, Project, SentenceVectors
from annotation.sharing.permission import withdrawn_codes
from annotation.withdrawal.remasking import remask
from annotation.withdrawal.students import forget_if_empty
from essaygrade.jobs.tasks import JobFailed, Run

_TASKS_AT_ONCE = 50
# The editor reads only the first hundred labels that annotators have added.
_INVENTED_KEPT = 60


def sync(run: Run) -> None:
    run.forget_earlier_jobs()
    project = Project.objects.filter(pk=run.job.subject_id).first()
    if project is None:
        return
    remask(project)
    project.refresh_from_db()
    run.report(_("Contacting Label Studio"), 0)
    with label_studio() as client:
        _Sync(run, client, project).run()


class _Sync:
    def __init__(self, run: Run, client: Client, project: Project) -> None:
        self.report, self.job, self.client, self.project = run.report, run, client, project
        # Read now: whatever is asked from here on is the next job's.
        self.requests, self.must_send = project.requests, project.must_send
        self.must_erase, self.fingerprint = project.must_erase, project.fingerprint

    def run(self) -> None:
        # Without this, a proxy's "not found" would pass for a deleted project.
        self.client.account()
        remote = self._find()
        is_elsewhere = remote is None and self.project.server_url not in ("", self.client.url)
        if is_elsewhere and (self.must_erase or self.must_send):
            # Going on would forget the copies there, and no withdrawal could then reach them.
            raise JobFailed(
                _(
                    "This project is on %(url)s. An administrator must connect that server again, "
                    "or confirm on the Research settings page that it has been deleted there."
                )
                % {"url": self.project.server_url}
            )
        if self.project.is_ended:
            if remote:
                self.client.delete_project(remote["id"])
            self.project.delete()
            forget_if_empty(self.project.dataset)
            return
        if remote is None and self.must_send:
            remote = self._create()
        if remote is None:
            self._save(is_missing=True)
            self._finish("")
            return
        self._save(remote_id=remote["id"], server_url=self.client.url, is_missing=False)
        self.remote_id: int = remote["id"]
        invented = self.client.invented_labels(self.remote_id)
        fingerprint = f"{self.client.fingerprint(self.remote_id)} {len(invented)}"
        if fingerprint != self.fingerprint:
            tasks = self._collect(invented)
            self._offer_labels(remote, invented)
            if self._send(tasks):
                tasks = self._collect(invented)
            self._prefill(tasks)
        else:
            self._offer_labels(remote, invented)
        self._finish(fingerprint)

    def _find(self) -> Json | None:
        remote_id = self.project.remote_id
        remote = self.client.project(remote_id) if remote_id else None
        if remote and screen.is_ours(self.project, remote):
            return remote
        # A run that died may have created it without noting its id.
        return next((p for p in self.client.projects() if screen.is_ours(self.project, p)), None)

    def _create(self) -> Json:
        with transaction.atomic():
            # The new tasks may get the ids that the old ones had.
            self.project.essays.update(task_id=None, is_outdated=False)
            Annotation.objects.filter(essay__project=self.project).update(task_id=None)
        settings = screen.project_settings(self.project, Codebook(self.project).outline(), ())
        return settings | {"id": self.client.create_project(settings)}

    def _collect(self, invented: dict[int, tuple[str, ...]]) -> list[Task]:
        """Read every task, and erase those that must go. Returns the others."""
        tasks = self.client.tasks(
            self.remote_id, lambda done: self.report(_("Reading annotations"), 5 + 45 * done)
        )
        withdrawn, emails = withdrawn_codes(), self.client.emails()
        kept = [task for task in tasks if task.code not in withdrawn]
        if self.must_erase or len(kept) < len(tasks):
            self.client.delete_snapshots(self.remote_id)
        for task in tasks:
            if task.code in withdrawn:
                self.report(_("Erasing"), 50)
                self.client.delete_task(task.id)
        collect(self.project, kept, emails, invented.values())
        return self._without_outdated(kept, emails)

    def _without_outdated(self, tasks: list[Task], emails: dict[int, str]) -> list[Task]:
        """Delete the tasks that show a name which has been masked since."""
        texts = dict(self.project.essays.filter(is_outdated=True).values_list("code", "text"))
        kept = []
        for task in tasks:
            shown = task.data.get("text"), task.data.get("prompt")
            if task.code not in texts or shown == (texts[task.code], self.project.prompt):
                kept.append(task)
                continue
            self.report(_("Erasing"), 50)
            # Someone may have submitted it since the list was read.
            if latest := self.client.task(task.id):
                collect_task(self.project, latest, emails)
            self.client.delete_task(task.id)
        return kept

    def _offer_labels(self, remote: Json, invented: dict[int, tuple[str, ...]]) -> None:
        """An invented label stays in Label Studio's own store while it can.

        Open editors reread that store at each essay, and the project's settings only on a reload.
        """
        codebook = Codebook(self.project)
        staying: dict[int, int] = {}
        for link, path in list(invented.items())[-_INVENTED_KEPT:]:
            label = codebook.find(path[0]) if len(path) == 1 else None
            if label and label.name == path[0] and not (label.description or label.parent_id):
                staying[link] = label.pk
        wanted = screen.project_settings(self.project, codebook.outline(), set(staying.values()))
        # The server rewrites the guidelines' HTML, so they are sent whenever they may differ.
        compared = wanted.keys() - ({"expert_instruction"} if self.fingerprint else set())
        if len(staying) < len(invented) or any(remote.get(key) != wanted[key] for key in compared):
            self.client.update_project(self.remote_id, wanted)
        for link in invented.keys() - staying.keys():
            self.client.unlink_label(link)

    def _send(self, tasks: list[Task]) -> bool:
        """Label Studio would take the same essay twice, so it gets only those that it lacks."""
        present = {task.code for task in tasks}
        lacking = [
            one
            for one in standings(Codebook(self.project))
            if one.essay.code not in present and (self.must_send or one.essay.is_outdated)
        ]
        wanted = [one.essay for one in lacking if not one.has_enough]
        for start in range(0, len(wanted), _TASKS_AT_ONCE):
            self.report(_("Sending essays"), 50 + 20 * start / len(wanted))
            # Read anew, in case one has just been withdrawn.
            batch = Essay.objects.filter(
                pk__in=[e.pk for e in wanted[start : start + _TASKS_AT_ONCE]]
            )
            if new := [new_task(essay, self.project.prompt) for essay in batch]:
                self.client.add_tasks(self.remote_id, new)
        for one in lacking:
            settled = Essay.objects.filter(pk=one.essay.pk, text=one.essay.text)
            settled.update(task_id=None, is_outdated=False)
        return bool(wanted)

    def _prefill(self, tasks: list[Task]) -> None:
        """Give each task its sentences, and suggestions if wanted, until someone begins it."""
        current: list[Standing] = standings(Codebook(self.project))
        essays = {one.essay.code: one.essay for one in current}
        suggested = {}
        if self.project.is_assisted:
            suggested = suggest(self.job, self.project, current)
        else:
            SentenceVectors.objects.filter(project=self.project).delete()
        for done, task in enumerate(tasks):
            essay = essays.get(task.code)
            if essay is None or (task.is_begun and task.prediction_id):
                continue
            labels = [] if task.is_begun else suggested.get(essay, [])
            regions = sentence_regions(essay, labels)
            if not task.prediction_id or Region.read_all(regions) != task.prefilled:
                self.report(_("Preparing essays"), 75 + 25 * done / len(tasks))
                if labels:
                    # First, so that no annotator can see a suggestion that was not recorded.
                    Essay.objects.filter(pk=essay.pk).update(suggested_by=essay.suggested_by)
                self.client.prefill(task, regions)

    def _save(self, **fields: object) -> None:
        Project.objects.filter(pk=self.project.pk).update(**fields)

    def _finish(self, fingerprint: str) -> None:
        self._save(synced_at=timezone.now())
        unchanged = Project.objects.filter(pk=self.project.pk, requests=self.requests)
        unchanged.update(must_send=False, must_erase=False, fingerprint=fingerprint)
