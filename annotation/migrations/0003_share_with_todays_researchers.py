from typing import Any

from django.db import migrations
from django.db.models import Max


def keep_what_is_shared(apps: Any, schema_editor: Any) -> None:
    """With the researchers and the students of today, and no later ones."""
    researchers = list(apps.get_model("courses", "User").objects.filter(is_researcher=True))
    for dataset in apps.get_model("annotation", "Dataset").objects.all():
        dataset.researchers.set(researchers)
    for share in apps.get_model("annotation", "Share").objects.all():
        last = share.question.answers.aggregate(last=Max("pk"))["last"] or 0
        share.consents.create(stated_by_id=share.allowed_by_id, last_answer=last)
        share.consents.update(stated_at=share.allowed_at)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_named_researchers")]

    operations = [migrations.RunPython(keep_what_is_shared, migrations.RunPython.noop)]
