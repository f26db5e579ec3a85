"""Changing a dataset's terms, and deleting one that was imported."""

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.masking.masked_names import masked_title
from annotation.models import Dataset, Project
from annotation.projects import request_sync
from annotation.withdrawal.students import end_project
from essaygrade.core.errors import Refused


@transaction.atomic
def set_terms(dataset: Dataset, title: str, licence: str, credit: str) -> None:
    """Change a dataset's title, licence and credit, from the next version on."""
    if dataset.course:
        title = masked_title(dataset.course, title)
    Dataset.objects.filter(pk=dataset.pk).update(title=title, licence=licence, credit=credit)
    for project in Project.objects.filter(dataset=dataset):
        request_sync(project)


@transaction.atomic
def delete_dataset(dataset: Dataset) -> None:
    """Delete an imported dataset with its versions, its runs and its project in Label Studio."""
    if dataset.course_id:
        raise Refused(_("A course's instructor ends its research use on the course's own page."))
    dataset.versions.all().delete()
    end_project(dataset)
