from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0004_privacy"),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("address", models.TextField(help_text="Where it led.")),
                ("at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
    ]
