from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("answers", "0004_question_options"),
    ]

    operations = [
        migrations.AddField(
            model_name="question",
            name="is_max_guessed",
            field=models.BooleanField(
                default=False,
                help_text="Neither the source nor the instructor has given the maximum.",
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="scale",
            field=models.FloatField(
                default=1, help_text="By how much its points have been scaled."
            ),
        ),
    ]
