"""Which part of the manual helps with which page of the site."""

from django.template import Context
from django.urls import reverse

CONTENTS = "index.md"
TOPICS = {
    "annotation.views": "researchers/datasets.md",
    "annotation.views.accounts.research_settings": "administrators/label-studio.md",
    "annotation.views.accounts.tokens": "researchers/api.md",
    "annotation.views.course": "teachers/sharing.md",
    "essaygrade.accounts": "administrators/accounts.md",
    "essaygrade.grading.audit": "teachers/audit.md",
    "essaygrade.grading.criteria": "teachers/criteria.md",
    "essaygrade.grading.essays": "teachers/essays.md",
    "essaygrade.grading.next_year": "teachers/next-year.md",
    "essaygrade.grading.pages.graders": "teachers/team.md",
    "essaygrade.grading.pages.shares": "teachers/team.md",
    "essaygrade.grading.double_marking": "teachers/team.md#second-marks",
    "essaygrade.grading.students": "teachers/students.md",
    "essaygrade.grading.pages.originals": "teachers/files.md#flagged-answers",
    "essaygrade.grading.pages.question.settings": "teachers/grading.md#question-settings",
    "essaygrade.grading.path": "teachers/grading.md",
    "essaygrade.grading.regrades": "teachers/regrades.md",
    "essaygrade.grading.reports": "teachers/grading.md#search-and-reports",
    "essaygrade.grading.rubric_copy": "teachers/grading.md#question-settings",
    "essaygrade.grading.search": "teachers/grading.md#search-and-reports",
    "essaygrade.grading.short_answers": "teachers/short-answers.md",
    "essaygrade.grading.short_answers.views.rubric": "teachers/short-answers.md#use-a-rubric",
    "essaygrade.grading.uploads": "teachers/uploading.md",
    "essaygrade.operations.serving.status": "administrators/running.md#monitoring",
    "essaygrade.privacy": "administrators/privacy.md",
    "essaygrade.private_links": "teachers/regrades.md#without-an-lms",
    "lti.connecting": f"{CONTENTS}#for-administrators",
    "lti.launch.appointing": "administrators/moodle.md",
    "lti.pull": "teachers/releasing.md#pulling-submissions",
    "lti.release": "teachers/releasing.md#releasing-grades",
    "lti.release.export_views": "teachers/releasing.md#exporting-for-an-lms",
    "lti.roster": "teachers/releasing.md",
}
"""By a view's dotted path or the start of it. The longest that fits is taken."""


def help_link(page: Context) -> dict[str, str]:
    """The address of a page's help, as context for the link. Students are given none."""
    match = getattr(page.get("request"), "resolver_match", None)
    member, question = page.get("member"), page.get("question")
    if match is None or (member and not member.can_grade):
        return {}
    view = f"{match.func.__module__}.{match.func.__name__}."
    fitting = max((one for one in TOPICS if view.startswith(f"{one}.")), key=len, default="")
    topic = TOPICS.get(fitting, CONTENTS)
    if match.url_name == "question" and question:
        topic = "teachers/essays.md" if question.is_essay else "teachers/short-answers.md"
    name, _, heading = topic.partition("#")
    return {"help_url": reverse("help", args=[name], fragment=heading or None)}
