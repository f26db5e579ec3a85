from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grading", "0005_audit"),
    ]

    operations = [
        migrations.AlterField(
            model_name="action",
            name="kind",
            field=models.CharField(
                choices=[
                    ("mark", "Mark an answer"),
                    ("mark_group", "Mark several answers"),
                    ("accept", "Accept predictions"),
                    ("audit", "Read in an audit"),
                    ("import_marks", "Import marks"),
                    ("decide", "Decide on passages"),
                    ("comment", "Comment"),
                    ("place", "Move answers"),
                    ("create_argument", "Create an argument"),
                    ("add_examples", "Add a cluster to an argument"),
                    ("change_argument", "Change an argument"),
                    ("delete_argument", "Delete an argument"),
                    ("merge", "Merge arguments"),
                    ("split", "Split an argument"),
                    ("move", "Move passages"),
                    ("create_item", "Create a rubric item"),
                    ("change_item", "Change a rubric item"),
                    ("delete_item", "Delete a rubric item"),
                    ("split_reference", "Split a reference answer into rubric items"),
                    ("copy_rubric", "Copy a rubric"),
                    ("change_question", "Change the question's settings"),
                    ("undo", "Undo"),
                ],
                max_length=30,
            ),
        ),
    ]
