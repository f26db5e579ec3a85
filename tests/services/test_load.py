"""`essaygrade benchmark load`, briefly."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import redis

from tests.support.site import COMMAND, environment, wait_for

pytestmark = pytest.mark.services

BRIEFLY = ["--seconds", "15", "--students", "30", "--pause", "0.2"]
# A mark of whole points is acknowledged, and stored half a point out.
SPOIL_MARKS = """
    CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN NEW.points = abs(NEW.points - 0.5); RETURN NEW; END';
    CREATE TRIGGER spoil BEFORE INSERT ON grading_mark FOR EACH ROW
    WHEN (NEW.points = round(NEW.points)) EXECUTE FUNCTION spoil()
"""


def benchmark(folder, *arguments, **env):
    command = [COMMAND, "benchmark", "load", *BRIEFLY, *arguments]
    env = environment(folder / "home", **env)
    return subprocess.run(command, env=env, capture_output=True, text=True)


def figure(result, name):
    return int(re.search(rf"^{name}: (\d+)", result.stdout, re.M)[1])


def assert_clean(result):
    assert result.returncode == 0, result.stdout + result.stderr
    assert figure(result, "Acknowledged writes") > 10
    assert (figure(result, "Errors"), figure(result, "Lost writes")) == (0, 0)


def test_five_graders_on_sqlite_leave_the_users_own_site_alone(site):
    assert_clean(benchmark(site.folder, "--graders", "5", **site.env))
    assert not site.sql("SELECT * FROM pg_tables WHERE schemaname = 'public'")
    assert not redis.Redis.from_url(site.redis.url).dbsize()
    assert not (site.folder / "home").exists()


def test_thirty_graders_on_postgresql_with_a_separate_worker(site):
    services = ["--database", site.env["DATABASE_URL"], "--redis", site.redis.url]
    result = benchmark(site.folder, *services)
    assert_clean(result)
    assert "30 graders" in result.stdout and figure(result, "Conflicts") > 0


def test_a_database_that_alters_marks_fails_the_run(site):
    with ThreadPoolExecutor() as threads:
        arguments = ["--graders", "5", "--database", site.env["DATABASE_URL"]]
        running = threads.submit(benchmark, site.folder, *arguments)
        wait_for(lambda: site.sql("SELECT 1 FROM pg_tables WHERE tablename = 'jobs_job'"))
        wait_for(site.analyses)
        with site.connect() as connection:
            connection.execute(SPOIL_MARKS)
    result = running.result()
    assert (result.returncode, figure(result, "Errors")) == (1, 0)
    assert 0 < figure(result, "Lost writes") < figure(result, "Acknowledged writes")


def test_a_database_or_a_redis_in_use_is_refused(site):
    services = ["--database", site.env["DATABASE_URL"], "--redis", site.redis.url]
    redis.Redis.from_url(site.redis.url).set("someone's", "key")
    result = benchmark(site.folder, *services)
    assert (result.returncode, "has keys in it" in result.stderr) == (2, True)
    with psycopg.connect(site.env["DATABASE_URL"]) as connection:
        connection.execute("CREATE TABLE grades (points int)")
    result = benchmark(site.folder, *services)
    assert (result.returncode, "has tables in it" in result.stderr) == (2, True)
    assert site.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [("grades",)]
