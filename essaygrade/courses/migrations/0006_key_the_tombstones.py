import hmac
import secrets
from typing import Any

from django.db import migrations

from essaygrade.core.encryption import encrypt


def hash_with_a_key(apps: Any, schema_editor: Any) -> None:
    for row in apps.get_model("courses", "ErasedPerson").objects.all():
        key = secrets.token_hex(32)
        signs = (f"subject {row.digest}", "has subject")
        row.signs = [
            hmac.new(key.encode(), one.encode(), "sha256").hexdigest()[:32] for one in signs
        ]
        row.key = encrypt(key)
        row.save()


class Migration(migrations.Migration):
    dependencies = [("courses", "0005_tombstones_and_receipts")]

    operations = [migrations.RunPython(hash_with_a_key, migrations.RunPython.noop)]
