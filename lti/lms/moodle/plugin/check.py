"""The connection check's line about the plugin."""

from django.utils.translation import gettext as _

from lti.lms.checks import Finding
from lti.lms.moodle.plugin.calls import FUNCTIONS
from lti.lms.moodle.replies import SiteInfo


def check_plugin(site: SiteInfo) -> Finding:
    subject = _("The Moodle plugin")
    if all(map(site.offers, FUNCTIONS)):
        return Finding(subject, True, _("Marks and comments go into the quiz itself."))
    detail = _(
        "It is not connected, so a quiz's total goes to a separate gradebook column. The page of "
        "LMS connections has the plugin, for Moodle 4.5 and later."
    )
    return Finding(subject, None, detail)
