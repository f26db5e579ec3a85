"""The product's settings, with its state in a scratch folder."""

import atexit
import os
import shutil
import tempfile

os.environ["ESSAYGRADE_HOME"] = _home = tempfile.mkdtemp(prefix="essaygrade-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in (
    "ESSAYGRADE_PRODUCTION",
    "ESSAYGRADE_PROXIES",
    "ESSAYGRADE_URL",
    "ESSAYGRADE_MAIL_URL",
    "REDIS_URL",
    "ESSAYGRADE_ENCODER",
    "ESSAYGRADE_CROSS_ENCODER",
    "ESSAYGRADE_PREDICTOR",
    "ESSAYGRADE_LANGUAGE",
    "ESSAYGRADE_JOB_CLAIM_SECONDS",
):
    os.environ.pop(_name, None)
# A variable of its own, so that a real site's DATABASE_URL is never used by accident.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from essaygrade.settings import *  # noqa: E402, F403
from essaygrade.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because the worker's threads cannot share a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
