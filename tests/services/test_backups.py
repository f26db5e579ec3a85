"""Moving a site between SQLite and PostgreSQL with the real commands."""

import json
import secrets
import sqlite3
import subprocess
from contextlib import closing

import psycopg
import pytest

from tests import stored
from tests.support.services import postgresql
from tests.support.site import COMMAND, environment

pytestmark = pytest.mark.services

# Prints what people get from the site. jsonb reorders keys, and none of this may show it.
SEEN = """
import json
from annotation.gold.exporting import loose_files
from annotation.models import Version
from essaygrade.answers.models import Assessment
from essaygrade.core.encryption import decrypt
from essaygrade.answers.spreadsheets import as_csv
from essaygrade.grading.release.export import marks_table
from lti.protocol.keys import sign
from lti.models import Platform
print(json.dumps({
    "marks": [as_csv(marks_table(one)).decode() for one in Assessment.objects.order_by("pk")],
    "dataset": {one.name: one.content.decode() for one in loose_files(Version.objects.get())},
    "secret": decrypt(Platform.objects.get().encrypted_api_secret),
    "signed": sign({"sub": "tess"}),
}))
"""

# Before each table is read, another connection adds an account and a course, and commits.
BUSY_BACKUP = """
import sys, threading
from django.core.management import call_command
from django.db import connection
from essaygrade.courses.api import create_course
from essaygrade.courses.models import User
from essaygrade.operations.backups import rows

def write(name):
    create_course(name, User.objects.create(username=name))
    connection.close()

def read_table(model, read=rows.read_table):
    writer = threading.Thread(target=write, args=[f"late {model._meta.db_table}"], daemon=True)
    writer.start()
    writer.join(20)
    assert not writer.is_alive(), "the backup blocked a writer"
    return read(model)

rows.read_table = read_table
call_command("backup", "site.backup")
"""


@pytest.fixture(scope="module")
def server():
    with postgresql() as url:
        yield url


class Site:
    def __init__(self, home, **env):
        self.home, self.env = home, env

    def run(self, *arguments, exits=0):
        done = subprocess.run(
            [COMMAND, *arguments],
            env=environment(self.home, ESSAYGRADE_BACKUP_PASSPHRASE=stored.PASSPHRASE, **self.env),
            cwd=self.home.parent,
            capture_output=True,
            text=True,
        )
        assert done.returncode == exits, done.stderr
        return done.stdout + done.stderr

    def python(self, code):
        return self.run("shell", "--no-imports", "-c", code)

    def sql(self, query, *values):
        if url := self.env.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                cursor = database.execute(query)
                return cursor.fetchall() if cursor.description else []
        with closing(sqlite3.connect(self.home / "db.sqlite3")) as database, database:
            return database.execute(query, values).fetchall()

    def tables(self):
        """All that the SQLite file holds, read without Django."""
        names = {name for (name,) in self.sql("SELECT name FROM sqlite_master WHERE type='table'")}
        found = {}
        # A restore adds to the log, and pauses the outside connections.
        names -= {"courses_logentry", "courses_connectionpause"}
        for name in names - {"django_migrations", "django_session", "sqlite_sequence"}:
            columns = ", ".join(
                sorted(f'"{one[1]}"' for one in self.sql(f"PRAGMA table_info({name})"))
            )
            rows = self.sql(f"SELECT {columns} FROM {name}")
            found[name] = sorted(repr([in_any_order(value) for value in row]) for row in rows)
        return found


def in_any_order(value):
    """JSON is compared by what it says."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            return json.dumps(json.loads(value), sort_keys=True)
        except ValueError:
            pass
    return value


@pytest.fixture
def original(tmp_path):
    return Site(stored.unpack(stored.FOLDERS[0], tmp_path / "original"))


@pytest.fixture
def large(tmp_path, server):
    """An empty site on PostgreSQL."""
    name = f"site_{secrets.token_hex(4)}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return Site(tmp_path / "large", DATABASE_URL=f"{server}/{name}")


@pytest.fixture
def small(tmp_path):
    """An empty site on SQLite."""
    return Site(tmp_path / "small")


def test_a_site_moves_to_postgresql_and_back_unchanged(original, large, small):
    original.run("migrate")
    original.sql("UPDATE sqlite_sequence SET seq = 700 WHERE name = 'courses_course'")
    original.sql("UPDATE grading_mark SET feedback = feedback || ?", "\t\\N\\.\r\n\u2028")
    original.sql("UPDATE analysis_shortanswersuggestion SET prior = ? WHERE row = 0", 0.1 + 0.2)
    original.sql("UPDATE analysis_cluster SET phrases = 'null' WHERE id = 1")
    seen = json.loads(original.python(SEEN))
    assert seen["secret"] == stored.API_SECRET

    assert "no site here" in large.run("backup", "one", exits=2)
    original.run("backup", "one")
    large.run("restore", "one")
    assert (large.home / "secret-key").read_text() == stored.SECRET_KEY
    assert json.loads(large.python(SEEN)) == seen
    large.run("migrate", "--check")

    large.run("backup", "two")
    small.run("restore", "two")
    assert small.tables() == original.tables()
    add = "from essaygrade.courses.api import create_course; print(create_course('New').pk)"
    assert (large.python(add), small.python(add)) == ("701\n", "701\n")


def test_an_older_backup_is_migrated_on_postgresql_under_its_own_key(original, large):
    original.run("migrate", "grading", "0003")
    original.sql("UPDATE grading_argument SET points = -1 WHERE name = 'Largest cluster'")
    original.run("backup", "old")
    assert original.sql("SELECT max(name) FROM django_migrations WHERE app = 'grading'") == [
        ("0003_workbench",)
    ]
    large.env["ESSAYGRADE_SECRET_KEY"] = secrets.token_hex(32)
    assert "keeps its own secret key" in large.run("restore", "old")
    large.run("migrate", "--check")
    # The next migration fills this in from the points.
    assert large.sql("SELECT stance FROM grading_argument WHERE points < 0") == [("unwanted",)]
    assert json.loads(large.python(SEEN))["secret"] == stored.API_SECRET
    assert not (large.home / "secret-key").exists()


def test_what_postgresql_cannot_hold_is_listed_and_mended_only_on_request(original, large):
    large.run("restore", stored.FOLDERS[0] / "site.backup")
    large.sql("UPDATE courses_course SET title = 'Before'")
    large.sql("CREATE TABLE anothers (kept int)")
    # What a later release added must go, or the next upgrade would stumble on it.
    large.sql("CREATE TABLE grading_future (mark bigint REFERENCES grading_mark)")
    original.sql("UPDATE answers_answer SET text = ? WHERE id = 2", "one\0two")
    original.sql("UPDATE courses_course SET title = ?", "long " * 60)
    phrases = json.dumps(["\0", "\\u0000", "\\\0", "\ud83d", "😀"])
    original.sql("UPDATE analysis_cluster SET phrases = ? WHERE id = 1", phrases)
    original.run("backup", "odd")

    assert "already has data" in large.run("restore", "odd", exits=2)
    refusal = large.run("restore", "odd", "--replace", exits=2)
    assert "answers_answer.text holds a NUL character: 1 in all, the first in row 2" in refusal
    assert "courses_course.title is longer than" in refusal
    assert "analysis_cluster.phrases holds a NUL" in refusal
    assert large.sql("SELECT title FROM courses_course") == [("Before",)]

    assert large.run("restore", "odd", "--replace", "--mend").count("Mended") == 3
    assert large.sql("SELECT text FROM answers_answer WHERE id = 2") == [("one\ufffdtwo",)]
    assert large.sql("SELECT phrases FROM analysis_cluster WHERE id = 1") == [
        (["\ufffd", "\\u0000", "\\\ufffd", "\ufffd", "😀"],)
    ]
    assert large.sql("SELECT to_regclass('anothers'), to_regclass('grading_future')") == [
        ("anothers", None)
    ]


@pytest.mark.parametrize("busy", ["small", "large"])
def test_a_backup_is_of_one_moment_and_holds_up_no_writer(request, tmp_path, busy):
    site, copy = request.getfixturevalue(busy), Site(tmp_path / "copy")
    site.run("restore", stored.FOLDERS[0] / "site.backup")
    site.python(BUSY_BACKUP)
    copy.run("restore", "site.backup")
    late = "SELECT count(*) FROM courses_user WHERE username LIKE 'late %'"
    assert site.sql(late)[0][0] > 50
    assert copy.sql(late) == [(0,)]
    assert copy.sql("SELECT count(*) FROM courses_course") == [(1,)]


def test_a_site_that_an_older_release_left_is_replaced(large):
    large.run("restore", stored.FOLDERS[0] / "site.backup")
    large.run("migrate", "annotation", "0001")
    large.sql("DELETE FROM auth_permission")
    said = large.run("restore", stored.FOLDERS[0] / "site.backup", "--replace")
    assert "could not be read" not in said
    assert large.sql("SELECT count(*) FROM courses_logentry WHERE event = 'restored'") == [(2,)]
