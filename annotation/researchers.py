"""Who may see which dataset, and researchers' tokens for the API."""

import hashlib
import secrets
from collections.abc import Collection

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.gold.versions import versions_holding
from annotation.models import ApiToken, Dataset, Pseudonym
from essaygrade.courses import log
from essaygrade.courses.models import Event, Role, User


def visible_datasets(user: User) -> QuerySet[Dataset]:
    """The datasets that a user may see.

    A researcher sees what was shared with them or is open, and an instructor their own.
    """
    taught = user.memberships.filter(role=Role.INSTRUCTOR).values("course")
    visible = Q(course__in=taught)
    if user.is_researcher:
        visible |= Q(is_open=True) | Q(pk__in=Dataset.objects.filter(researchers=user).values("pk"))
    return Dataset.objects.filter(visible)


def site_researchers() -> QuerySet[User]:
    return User.objects.filter(is_researcher=True, is_active=True).order_by("username")


@transaction.atomic
def name_researchers(actor: User | None, dataset: Dataset, researchers: Collection[User]) -> None:
    earlier = set(dataset.researchers.all())
    if set(researchers) == earlier:
        return
    dataset.researchers.set(researchers)
    if removed := earlier - set(researchers):
        for copy in _imports_of(dataset):
            copy.researchers.remove(*removed)
    numbers = log.Numbers(dataset=dataset.pk, accounts=len(researchers))
    log.record(Event.RESEARCHERS_NAMED, actor, dataset.course, **numbers)


def _imports_of(dataset: Dataset) -> QuerySet[Dataset]:
    ours = Pseudonym.objects.filter(answer__question__share__dataset=dataset)
    versions = versions_holding(set(ours.values_list("code", flat=True)))
    is_frozen = Q(pk__in=[one.dataset_id for one in versions])
    is_annotated = Q(project__essays__code__in=ours.values("code"))
    return Dataset.objects.filter(is_frozen | is_annotated, course=None).distinct()


def may_set_terms(user: User, dataset: Dataset) -> bool:
    """Whether the user may change a dataset's terms.

    The licence of a course's text is its instructor's to give.
    """
    if dataset.course_id is None:
        return user.is_researcher
    return user.memberships.filter(course=dataset.course_id, role=Role.INSTRUCTOR).exists()


@transaction.atomic
def set_researcher(user: User, is_researcher: bool, actor: User | None = None) -> None:
    changed = User.objects.filter(pk=user.pk).exclude(is_researcher=is_researcher)
    if changed.update(is_researcher=is_researcher):
        event = Event.RESEARCHER_APPOINTED if is_researcher else Event.RESEARCHER_REMOVED
        log.record(event, actor, None, account=user.pk)
    if not is_researcher:
        user.api_tokens.all().delete()
        Dataset.researchers.through.objects.filter(user=user).delete()


def create_token(user: User, name: str) -> str:
    """Create an API token and return it. It cannot be shown again."""
    token = f"eg_{secrets.token_urlsafe(32)}"
    user.api_tokens.create(name=name, digest=_digest(token))
    return token


def token_holder(token: str) -> User | None:
    found = ApiToken.objects.filter(digest=_digest(token), user__is_active=True)
    found.update(used_at=timezone.now())
    return next((one.user for one in found.select_related("user")), None)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
