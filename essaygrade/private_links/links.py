"""Making, revoking and opening private links.

A link's key comes after its "#", so it is in no request's address: not in a log, a referrer or a
cache. The page posts it. It is found by its digest, and kept encrypted for the list of links.
"""

import secrets
from collections.abc import Iterable
from hashlib import sha256

from django.db.models import QuerySet
from django.utils import timezone

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Assessment
from essaygrade.core.encryption import decrypt, encrypt
from essaygrade.courses.models import Course
from essaygrade.grading.models import Delivery, PrivateLink
from essaygrade.grading.release.released import last_delivery


def links_of(assessment: Assessment) -> QuerySet[PrivateLink]:
    return PrivateLink.objects.filter(student__in=students_of(assessment)).order_by("student_id")


def give_link(student_id: int) -> None:
    """Unless they have one, even a revoked one."""
    PrivateLink.objects.get_or_create(student_id=student_id, defaults=_new_key())


def replace(links: QuerySet[PrivateLink]) -> int:
    return sum(links.filter(pk=link.pk).update(**_new_key()) for link in links)


def revoke(links: QuerySet[PrivateLink]) -> int:
    return links.update(digest="", key="", changed_at=timezone.now())


def key_of(link: PrivateLink) -> str:
    return decrypt(link.key)


def opened_by(key: str) -> Delivery | None:
    """What was last released to the key's student."""
    link = PrivateLink.objects.filter(digest=_digest(key)).first()
    return last_delivery(link.student_id, None) if link else None


def keep_later_changes(links: Iterable[PrivateLink], courses: Iterable[Course]) -> None:
    """After a restore over a site: a link that it had revoked or replaced must not open again."""
    restored = PrivateLink.objects.filter(student__course__in=courses)
    for link in links:
        restored.filter(student=link.student_id, changed_at__lt=link.changed_at).update(
            digest=link.digest, key=link.key, changed_at=link.changed_at
        )


def _new_key() -> dict[str, object]:
    # In hexadecimal, since mail programs drop punctuation from the end of a link.
    key = secrets.token_hex(20)
    return {"digest": _digest(key), "key": encrypt(key), "changed_at": timezone.now()}


def _digest(key: str) -> str:
    return sha256(key.encode()).hexdigest()
