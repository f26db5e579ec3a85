from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("courses", "0006_key_the_tombstones")]

    operations = [migrations.RemoveField(model_name="erasedperson", name="digest")]
