"""The product's settings, with its state in a scratch folder."""

import atexit
import os
import shutil
import tempfile

os.environ["ESSAYGRADE_HOME"] = _home = tempfile.mkdtemp(prefix="essaygrade-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in ("ESSAYGRADE_URL", "ESSAYGRADE_ENCODER", "DATABASE_URL"):
    os.environ.pop(_name, None)

from essaygrade.settings import *  # noqa: E402, F403
from essaygrade.settings import DATABASES  # noqa: E402

# A file, because the worker's threads cannot share a database in memory.
DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
