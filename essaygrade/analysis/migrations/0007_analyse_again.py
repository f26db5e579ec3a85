from typing import Any

from django.db import migrations
from django.db.models import Q


def analyse_again(apps: Any, schema_editor: Any) -> None:
    """Decisions point at answers and offsets, never at an analysis, so all of them stay."""
    analyses, jobs = apps.get_model("analysis.Analysis").objects, apps.get_model("jobs.Job").objects
    # These cannot be used meanwhile: their vectors are of a kind that is no longer made.
    plain = Q(kind="essay") & ~Q(essay_space="points") | Q(kind="short", has_common_words=False)
    suggestions = apps.get_model("analysis.ShortAnswerSuggestion").objects
    with_groups_alone = Q(pk__in=suggestions.filter(kind=None).values("analysis"))
    outdated = analyses.filter(plain & Q(matching="both") | with_groups_alone)
    waiting = jobs.filter(kind="analysis", state="queued").values("subject_id")
    # The others get their second stage when a grader opens them. Matching by terms has none.
    due = outdated | analyses.filter(kind="short", matching="terms")
    # The newest first, as those are the ones being graded.
    others = due.exclude(question__in=waiting).order_by("-created_at")
    jobs.bulk_create(
        jobs.model(kind="analysis", subject_id=question, course_id=course)
        for question, course in others.values_list("question", "question__assessment__course")
    )
    for pk in list(outdated.values_list("pk", flat=True)):
        analyses.filter(pk=pk).defer("vectors").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0006_late_essays"),
        ("jobs", "0003_lanes_and_workers"),
    ]

    operations = [migrations.RunPython(analyse_again, migrations.RunPython.noop)]
