import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0007_analyse_again"),
        ("answers", "0004_question_options"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="analysis",
            name="essay_space",
        ),
        migrations.RemoveField(
            model_name="analysis",
            name="has_common_words",
        ),
        migrations.AddField(
            model_name="analysis",
            name="cross_encoder",
            field=models.TextField(
                blank=True, help_text="What ran the second stage. Blank until that has ended."
            ),
        ),
        migrations.AlterField(
            model_name="shortanswersuggestion",
            name="kind",
            field=models.IntegerField(),
        ),
        migrations.AlterField(
            model_name="shortanswersuggestion",
            name="near_twin",
            field=models.PositiveIntegerField(),
        ),
        migrations.AlterField(
            model_name="shortanswersuggestion",
            name="subgroup",
            field=models.PositiveIntegerField(),
        ),
        migrations.AlterField(
            model_name="shortanswersuggestion",
            name="twin",
            field=models.PositiveIntegerField(),
        ),
        migrations.CreateModel(
            name="RefinedSuggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("row", models.PositiveIntegerField()),
                ("kind", models.IntegerField()),
                ("group", models.PositiveIntegerField()),
                ("subgroup", models.PositiveIntegerField()),
                ("near_twin", models.PositiveIntegerField()),
                ("twin", models.PositiveIntegerField()),
                ("prior", models.FloatField(help_text="Expected credit before any mark.")),
                ("findings", models.BinaryField(help_text="Its row of ShortAnswerModel.findings.")),
                (
                    "analysis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="refined_suggestions",
                        to="analysis.analysis",
                    ),
                ),
                (
                    "answer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="answers.answer",
                    ),
                ),
            ],
            options={
                "ordering": ["row"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ItemReading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("wording", models.CharField(help_text="A digest.", max_length=32)),
                (
                    "values",
                    models.BinaryField(
                        help_text="The fields of ml's ItemFindings, by the answers' rows."
                    ),
                ),
                (
                    "analysis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="item_readings",
                        to="analysis.analysis",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("analysis", "wording"), name="one_item_reading")
                ],
            },
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "text",
                    models.CharField(help_text="A digest of what a student wrote.", max_length=32),
                ),
                (
                    "claim",
                    models.CharField(
                        help_text="A digest of what that was compared with.", max_length=32
                    ),
                ),
                ("revision", models.CharField(max_length=64)),
                ("is_tuned", models.BooleanField()),
                ("values", models.BinaryField()),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="answers.question",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("question", "text", "claim", "revision", "is_tuned"),
                        name="one_reading",
                    )
                ],
            },
        ),
    ]
