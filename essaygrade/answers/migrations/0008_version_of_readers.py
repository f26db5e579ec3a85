from django.db import migrations, models

HELP = "The version of the file readers that gave its text."


class Migration(migrations.Migration):
    dependencies = [("answers", "0007_lms_marks_and_merging")]

    operations = [
        migrations.AddField(
            "answer", "readers", models.PositiveSmallIntegerField(default=1, help_text=HELP)
        ),
        migrations.AlterField(
            "answer", "readers", models.PositiveSmallIntegerField(default=2, help_text=HELP)
        ),
    ]
