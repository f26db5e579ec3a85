from typing import Any

from django.db import migrations
from django.db.models import F


def fill(apps: Any, schema_editor: Any) -> None:
    arguments = apps.get_model("grading", "Argument").objects
    arguments.filter(points__lt=0).update(stance="unwanted")
    arguments.filter(points=0).update(stance="neutral")
    marks = apps.get_model("grading", "Mark").objects
    marks.update(decided_in=F("action"))
    # These lost their arguments for good. One that follows them would regain its points.
    marks.filter(points=None).update(follows_arguments=False)


class Migration(migrations.Migration):
    dependencies = [("grading", "0003_workbench")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
