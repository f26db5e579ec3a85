import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="is_open",
            field=models.BooleanField(default=False, help_text="So may every other researcher."),
        ),
        migrations.AddField(
            model_name="dataset",
            name="masked_for",
            field=models.CharField(blank=True, help_text="A Roster's digest.", max_length=64),
        ),
        migrations.AddField(
            model_name="dataset",
            name="researchers",
            field=models.ManyToManyField(
                help_text="Who may see it.", related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "statement",
                    models.TextField(
                        blank=True, help_text="Empty if shared before one was asked for."
                    ),
                ),
                ("stated_at", models.DateTimeField(auto_now_add=True)),
                (
                    "last_answer",
                    models.BigIntegerField(help_text="It covers the answers up to this one."),
                ),
                (
                    "share",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consents",
                        to="annotation.share",
                    ),
                ),
                (
                    "stated_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
    ]
