import django.db.models.deletion
from django.db import migrations, models
from django.db.migrations.state import StateApps
from django.utils import timezone


def stand_instructors(apps: StateApps, schema_editor: object) -> None:
    """Assistants get no standing, so they must launch again, which reads their limits.

    The same goes for those who are instructors only because their Moodle has no roster service.
    """
    standings = apps.get_model("lti", "Standing").objects
    for link in apps.get_model("lti", "CourseLink").objects.select_related("deployment__platform"):
        is_in_doubt = link.deployment.platform.vendor == "moodle" and not link.roster_url
        for member in link.course.memberships.filter(role="instructor"):
            confirmed_at = None if is_in_doubt else timezone.now()
            standings.create(member=member, confirmed_at=confirmed_at, is_in_doubt=is_in_doubt)


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0007_remove_erasedperson_digest"),
        ("lti", "0004_keep_releasing"),
    ]

    operations = [
        migrations.AddField(
            model_name="courselink",
            name="roster_read_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="courselink",
            name="sync_asked_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("confirmed_at", models.DateTimeField(null=True)),
                ("limits_read_at", models.DateTimeField(null=True)),
                (
                    "is_in_doubt",
                    models.BooleanField(
                        default=False,
                        help_text="The LMS does not say whether they are an instructor.",
                    ),
                ),
                (
                    "is_appointed",
                    models.BooleanField(
                        default=False,
                        help_text="They are an instructor whenever the LMS does not say.",
                    ),
                ),
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="standing",
                        to="courses.membership",
                    ),
                ),
            ],
        ),
        migrations.RunPython(stand_instructors, migrations.RunPython.noop),
    ]
