"""Finding things in a stored site, as its users would."""

from essaygrade.analysis.job_kinds import ANALYSIS_JOB, ENCODE_JOB
from essaygrade.answers.models import Assessment
from essaygrade.grading.decisions.marks import marks_by_answer
from essaygrade.jobs.kinds import low_priority_kinds
from essaygrade.jobs.models import Job
from tests.support.clients.pages import (
    client_for,
    exported,
    html,
    run_queued_jobs,
    text_of,
)


def instructor_of(assessment):
    return assessment.course.memberships.get(role="instructor").user


def question_in(title):
    """The only question of the newest assessment of this title, and its instructor's browser."""
    assessment = Assessment.objects.filter(title=title).last()
    return assessment.questions.get(), client_for(instructor_of(assessment))


def run_model_jobs():
    """The stored site's LMSs are gone, so nothing may call them."""
    Job.objects.exclude(kind__in=[ANALYSIS_JOB, ENCODE_JOB, *low_priority_kinds()]).delete()
    run_queued_jobs()


def marks(question):
    return {
        mark.answer.student.key: (str(mark.points), mark.how)
        for mark in marks_by_answer(question).values()
    }


def points(question):
    return {key: points for key, (points, _how) in marks(question).items()}


def totals(teacher, assessment):
    return {row["Name"] or key: row["Total"] for key, row in exported(teacher, assessment).items()}


def check_words(client, pages):
    """`pages` gives each address its words, or a list of them."""
    for url, wanted in pages.items():
        page = client.get(url, follow=True)
        assert page.status_code == 200, url
        for words in [wanted] if isinstance(wanted, str) else wanted:
            assert words in text_of(html(page)), url
