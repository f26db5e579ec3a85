import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0010_references_digest"),
    ]

    operations = [
        migrations.CreateModel(
            name="FittedSpace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "strings",
                    models.JSONField(help_text="Lists of the class's words and n-grams, by name."),
                ),
                ("arrays", models.BinaryField(help_text="NumPy's .npz format.")),
                (
                    "analysis",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="analysis.analysis",
                    ),
                ),
            ],
        ),
    ]
