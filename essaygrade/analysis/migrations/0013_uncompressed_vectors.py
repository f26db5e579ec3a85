from typing import Any

from django.db import migrations

_COLUMNS = {
    "analysis_analysis": "vectors",
    "analysis_fittedspace": "arrays",
    "analysis_othervectors": "vectors",
}


def stop_compressing(apps: Any, schema_editor: Any) -> None:
    """PostgreSQL tries in vain to compress vectors, while graders wait for the question's lock."""
    if schema_editor.connection.vendor == "postgresql":
        for table, column in _COLUMNS.items():
            schema_editor.execute(f"ALTER TABLE {table} ALTER {column} SET STORAGE EXTERNAL")


class Migration(migrations.Migration):
    dependencies = [("analysis", "0012_earlier_answers")]

    operations = [migrations.RunPython(stop_compressing, migrations.RunPython.noop)]
