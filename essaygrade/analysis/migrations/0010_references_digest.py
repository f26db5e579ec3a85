import hashlib
import json
from typing import Any

from django.db import migrations, models


def record_references(apps: Any, schema_editor: Any) -> None:
    """The second stage of these has yet to run, and reads the references that the question has."""
    analyses = apps.get_model("analysis.Analysis").objects
    waiting = analyses.filter(kind="short", cross_encoder="").exclude(matching="terms")
    for pk, references in list(waiting.values_list("pk", "question__references")):
        digest = hashlib.sha256(json.dumps(references).encode()).hexdigest()
        analyses.filter(pk=pk).update(references_digest=digest)


class Migration(migrations.Migration):
    dependencies = [("analysis", "0009_parted_rows")]

    operations = [
        migrations.AddField(
            model_name="analysis",
            name="references_digest",
            field=models.CharField(blank=True, help_text="Of those it used.", max_length=64),
        ),
        migrations.RunPython(record_references, migrations.RunPython.noop),
    ]
