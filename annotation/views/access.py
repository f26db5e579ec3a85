"""The checks that stand before the research pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _

from annotation.models import Dataset, Project
from annotation.researchers import visible_datasets
from essaygrade.core.errors import Refused
from essaygrade.courses.access import View, refuse, signed_in_user
from essaygrade.courses.models import Role, User


def _admitting(is_admitted: Callable[[User], bool]) -> Callable[[View], View]:
    """Call the view with the dataset in place of the route's `dataset_id`, if it has one."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, **route: Any) -> HttpResponse:
            user = signed_in_user(request)
            if not is_admitted(user):
                raise PermissionDenied(_("This page is for the site's researchers."))
            if "dataset_id" in route:
                pk = route.pop("dataset_id")
                route["dataset"] = get_object_or_404(visible_datasets(user), pk=pk)
            try:
                response = view(request, **route)
            except Refused as refusal:
                response = refuse(request, refusal, reverse("research"))
            add_never_cache_headers(response)
            return response

        return checked

    return decorate


for_researchers = _admitting(lambda user: user.is_researcher)
for_researchers_and_instructors = _admitting(
    lambda user: user.is_researcher or user.memberships.filter(role=Role.INSTRUCTOR).exists()
)


def project_of(dataset: Dataset) -> Project:
    return get_object_or_404(Project, dataset=dataset, is_ended=False)
