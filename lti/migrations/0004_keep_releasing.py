from django.db import migrations
from django.db.migrations.state import StateApps


def keep_state(apps: StateApps, schema_editor: object) -> None:
    """What has been released so far went to the workflow state "released", and so does the rest."""
    released = apps.get_model("answers", "Assessment").objects.filter(
        releases__gradebook="moodle-assignment", releases__deliveries__state="delivered"
    )
    for assessment in released.distinct():
        apps.get_model("lti", "Arrangement").objects.create(assessment=assessment, state="released")


class Migration(migrations.Migration):
    dependencies = [("grading", "0009_limits"), ("lti", "0003_attempts_and_arrangements")]

    operations = [migrations.RunPython(keep_state, migrations.RunPython.noop)]
