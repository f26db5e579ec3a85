import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0004_privacy"),
    ]

    operations = [
        migrations.CreateModel(
            name="ConnectionPause",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateTimeField(auto_now_add=True)),
            ],
        ),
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
        migrations.RemoveConstraint(
            model_name="erasedperson",
            name="one_erasure",
        ),
        migrations.AddField(
            model_name="erasedperson",
            name="had_withdrawn",
            field=models.BooleanField(default=False, help_text="From research."),
        ),
        migrations.AddField(
            model_name="erasedperson",
            name="is_readmitted",
            field=models.BooleanField(default=False, help_text="It holds only for research."),
        ),
        migrations.AddField(
            model_name="erasedperson",
            name="key",
            field=models.TextField(default="", help_text="Random, and encrypted."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="erasedperson",
            name="signs",
            field=models.JSONField(
                default=list, help_text="Their identifiers, hashed with the key."
            ),
        ),
        migrations.AddField(
            model_name="logentry",
            name="actor_name",
            field=models.TextField(blank=True, help_text="Of an account that a restore took away."),
        ),
        migrations.AlterField(
            model_name="logentry",
            name="at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="logentry",
            name="event",
            field=models.CharField(
                choices=[
                    ("names_shown", "Showed names while grading"),
                    ("names_listed", "Opened a page that names students"),
                    ("released", "Released marks"),
                    ("marks_exported", "Exported marks"),
                    ("lms_file_exported", "Exported a file for an LMS"),
                    ("rubric_exported", "Exported a rubric"),
                    ("documents_opened", "Opened or downloaded students' files"),
                    ("student_exported", "Exported a student's data"),
                    ("log_exported", "Exported the log"),
                    ("research_allowed", "Allowed research use"),
                    ("research_sent", "Sent essays to Label Studio"),
                    ("research_exported", "Exported a research dataset"),
                    ("research_read", "Read a research dataset's rows through the API"),
                    ("research_excluded", "Excluded students from research"),
                    ("research_ended", "Ended research use"),
                    ("student_erased", "Erased a student's data"),
                    ("erased_readmitted", "Readmitted erased students"),
                    ("question_deleted", "Deleted a question"),
                    ("assessment_deleted", "Deleted an assessment"),
                    ("dataset_deleted", "Deleted a research dataset"),
                    ("course_deleted", "Deleted the course"),
                    ("accounts_deleted", "Deleted accounts that were in no course"),
                    ("retention_set", "Set the retention period"),
                    ("retention_off", "Turned the retention period off"),
                    ("course_warned", "Warned that the course will be deleted"),
                    ("consent_renewed", "Renewed the statement of consent to research"),
                    ("researchers_named", "Changed who may see a dataset"),
                    ("made_instructor", "Made an account an instructor"),
                    ("made_assistant", "Made an account an assistant"),
                    ("grader_removed", "Ended an account's right to grade"),
                    ("made_administrator", "Made an account an administrator"),
                    ("researcher_appointed", "Made an account a researcher"),
                    ("researcher_removed", "Ended an account's role as a researcher"),
                    ("restored", "Restored the site from a backup"),
                    ("connections_resumed", "Resumed the outside connections"),
                    ("course_kept", "Kept the course for another period"),
                    ("course_expired", "Deleted the course, as its retention period had ended"),
                ],
                max_length=30,
            ),
        ),
    ]
