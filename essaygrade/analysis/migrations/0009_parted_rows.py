from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analysis", "0008_second_stage")]

    operations = [
        migrations.AddField(
            model_name="analysis",
            name="parted_rows",
            field=models.PositiveIntegerField(
                default=0, help_text="The first sentences, which have been read against a cluster."
            ),
        ),
    ]
