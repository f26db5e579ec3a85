import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grading", "0006_split_reference"),
    ]

    operations = [
        migrations.AddField(
            model_name="action",
            name="redid",
            field=models.OneToOneField(
                help_text="An undo.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="redone_by",
                to="grading.action",
            ),
        ),
        migrations.AddField(
            model_name="mark",
            name="base",
            field=models.DecimalField(
                decimal_places=2, help_text="Or from these typed points.", max_digits=7, null=True
            ),
        ),
        migrations.AddField(
            model_name="mark",
            name="is_full",
            field=models.BooleanField(default=False, help_text="It starts from the maximum."),
        ),
        migrations.AddField(
            model_name="mark",
            name="scale",
            field=models.FloatField(
                default=1, help_text="The question's, when these were its points."
            ),
        ),
        migrations.AlterField(
            model_name="mark",
            name="adjustment",
            field=models.DecimalField(
                decimal_places=2, default=0, help_text="Added last.", max_digits=7
            ),
        ),
    ]
