from typing import Any

from django.db import migrations
from django.db.models import F, Max, Q


def note_what_marks_start_from(apps: Any, schema_editor: Any) -> None:
    """A short answer that was given the maximum here was shown as correct, and stays so."""
    marks = apps.get_model("grading", "Mark").objects
    outright = marks.filter(follows_arguments=False, items=[]).exclude(points=None)
    short = apps.get_model("answers", "Question").objects.filter(kind="short")
    for question, most in short.values_list("pk", "max_points"):
        correct = outright.filter(answer__question=question, points=most).exclude(how="imported")
        correct.update(is_full=True)
    outright.filter(is_full=False).update(base=F("points"))


def note_possible_guesses(apps: Any, schema_editor: Any) -> None:
    """Nothing says which maximums were guessed, so it asks about all that could have been."""
    questions = apps.get_model("answers", "Question").objects.filter(assessment__is_pulled=False)
    delivered = apps.get_model("grading", "Delivery").objects.exclude(delivered_at=None)
    edits = apps.get_model("grading", "Edit").objects.filter(after__has_key="max_points")
    questions = questions.exclude(assessment__in=delivered.values("release__assessment"))
    questions = questions.exclude(pk__in=edits.values("action__question"))
    best = Max("answers__marks__points", filter=Q(answers__marks__how="imported"))
    for question in questions.annotate(best=best):
        if question.max_points in (1, 10, question.best):
            question.is_max_guessed = True
            question.save(update_fields=["is_max_guessed"])


class Migration(migrations.Migration):
    dependencies = [
        ("answers", "0005_guessed_maximum_and_scale"),
        ("grading", "0007_outright_points_and_redo"),
    ]

    operations = [
        migrations.RunPython(note_what_marks_start_from, migrations.RunPython.noop),
        migrations.RunPython(note_possible_guesses, migrations.RunPython.noop),
    ]
