"""Inviting annotators.

Label Studio Community has one sign-up link for everyone, which works until it is withdrawn.
Whoever signs up can read every project.
"""

from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.label_studio.connection import label_studio, require_server
from annotation.models import Dataset, Project, Server
from annotation.researchers import visible_datasets
from essaygrade.core.errors import Refused
from essaygrade.core.wording import clean_label
from essaygrade.courses import log, notices
from essaygrade.courses.models import Event, User


def require_inviter(researcher: User) -> None:
    """Refuse a researcher who could use the link to read essays that were not shared with them."""
    there = Project.objects.filter(Q(remote_id__isnull=False, is_missing=False) | Q(must_send=True))
    others = there.exclude(dataset__in=visible_datasets(researcher))
    if not require_server().any_researcher_invites and others.exists():
        raise Refused(
            _(
                "Label Studio also holds essays that were not shared with you, and whoever signs "
                "up can read them. Ask an administrator for the link, or to let you invite."
            )
        )


def sign_up_link(actor: User, dataset: Dataset | None = None) -> str:
    with label_studio() as client:
        link = client.invitation()
    numbers = log.Numbers(dataset=dataset.pk) if dataset else log.Numbers()
    log.record(Event.ANNOTATOR_INVITED, actor, dataset.course if dataset else None, **numbers)
    return link


def email_sign_up_link(actor: User, dataset: Dataset, address: str) -> None:
    if not notices.can_mail_now():
        raise Refused(_("The site cannot send mail now. Have the link shown instead."))
    notices.limit_invitations(actor)
    invitation = _("%(name)s invites you to annotate essays in Label Studio. Sign up here:")
    paragraphs = [
        invitation % {"name": clean_label(str(actor))},
        sign_up_link(actor, dataset),
        _("Do not pass the link on, since it opens students' work. Your guide is here:"),
        notices.site_link(reverse("help", args=["researchers/annotating.md"])),
    ]
    notices.write(address, _("An invitation to annotate essays"), paragraphs)


def withdraw_sign_up_link(actor: User) -> None:
    with label_studio() as client:
        client.withdraw_invitation()
    log.record(Event.SIGN_UP_WITHDRAWN, actor, None)


def let_researchers_invite(administrator: User, may: bool) -> None:
    if Server.objects.exclude(any_researcher_invites=may).update(any_researcher_invites=may):
        log.record(Event.INVITERS_WIDENED if may else Event.INVITERS_NARROWED, administrator, None)
