"""Restoring a backup, in one transaction from dropping the old tables to the last migration."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, DataError, IntegrityError, connection, transaction

from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Event
from essaygrade.jobs.models import Worker
from essaygrade.jobs.queues import CLAIM
from essaygrade.jobs.worker import live_workers
from essaygrade.operations.backups import contents, files, rows, schema, sequences
from essaygrade.operations.backups.carrying import Carried
from essaygrade.operations.backups.contents import Manifest, Table
from essaygrade.operations.backups.credentials import Credentials
from essaygrade.operations.backups.file_format import EncryptedBackup
from essaygrade.operations.backups.postgres_limits import PostgresMender
from essaygrade.operations.backups.unfinished_work import settle_unfinished_work

# A site that has only been started has rows in these.
_NOBODYS_WORK = {
    "auth_permission",
    "django_content_type",
    "django_migrations",
    "django_session",
    "jobs_job",
    "jobs_worker",
}
_NOT_CARRIED = (
    "The replaced site could not be read. Its log is lost, and students who were erased or "
    "withdrew after the backup are back."
)


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    has_other_key: bool
    warnings: list[str]


def check(path: Path, passphrase: str) -> tuple[Manifest, int]:
    """Read a whole backup, and return its manifest and number of rows. No database is needed."""
    with path.open("rb") as file:
        manifest, tables = _opened(EncryptedBackup(file, passphrase))
        return manifest, sum(1 for table in tables for _row in table.rows)


def restore(path: Path, passphrase: str, *, replace: bool = False, mend: bool = False) -> Restored:
    with path.open("rb") as file, ExitStack() as undo:
        manifest, tables = _opened(EncryptedBackup(file, passphrase))
        rows.stop_mapping()
        # SQLite changes tables only with foreign keys off, which it cannot set in a transaction.
        with connection.constraint_checks_disabled(), transaction.atomic():
            existing = schema.existing_tables()
            _require_stopped(existing)
            has_data = _has_data(existing)
            if has_data and not replace:
                raise Refused(
                    "This site already has data. Add --replace to delete it and put the backup "
                    "in its place, or restore to a new ESSAYGRADE_HOME or DATABASE_URL."
                )
            # A key is never replaced: it may guard another database, or this one if we are killed.
            keeps_key = files.has_secret_key()
            key = str(settings.SECRET_KEY) if keeps_key else manifest.secret_key
            has_other_key = key != manifest.secret_key
            credentials = Credentials(manifest.secret_key, key if has_other_key else None)
            given_here = sequences.last_ids(existing)
            carried = _carried() if has_data else None

            models = schema.rebuild(_migrations(manifest))
            mended = _load(tables, models, credentials, mend)
            sequences.continue_after(manifest.last_ids)
            files.put_back(manifest.files, None if keeps_key else key, undo)
            schema.migrate_forward()
            # Again, since SQLite forgets a table's counter when a migration copies the table.
            sequences.continue_after(manifest.last_ids)
            sequences.continue_after(given_here)
            stopped = settle_unfinished_work()
            stopped += carried.replay() if carried else [_NOT_CARRIED] * has_data
            log.record(Event.RESTORED, None, None)
        undo.pop_all()
    return Restored(manifest, has_other_key, [*mended, *credentials.warnings, *stopped])


def _carried() -> Carried | None:
    """None for a site that is too damaged to read, which is a reason to restore."""
    try:
        with transaction.atomic():
            schema.migrate_forward()
            return Carried.gather()
    except DatabaseError:
        return None


def _opened(backup: EncryptedBackup) -> tuple[Manifest, Iterable[Table]]:
    backup.verify()
    manifest, tables = contents.read(backup.lines())
    if unknown := schema.unknown_among(_migrations(manifest)):
        raise Refused(
            f"This backup was made by a newer essaygrade, {manifest.release}, whose database has "
            f"changes that this one does not know ({unknown[0]}). Install that or a later one."
        )
    return manifest, tables


def _migrations(manifest: Manifest) -> list[schema.Migration]:
    return [(app, name) for app, name in manifest.migrations]


def _require_stopped(tables: list[str]) -> None:
    if Worker._meta.db_table in tables and live_workers().exists():
        raise Refused(
            "The site is running. Stop it and its workers first. One that was killed counts as "
            f"running for {CLAIM.seconds} seconds."
        )


def _has_data(tables: list[str]) -> bool:
    with connection.cursor() as cursor:
        for table in set(tables) - _NOBODYS_WORK:
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def _load(
    tables: Iterable[Table], models: schema.Models, credentials: Credentials, mend: bool
) -> list[str]:
    """Returns what was mended."""
    mender = PostgresMender()
    for table in tables:
        fields = rows.fields_of(models[table.name], table.columns)
        wanted = credentials.passed(table.rows)
        if connection.vendor == "postgresql":
            wanted = mender.mended(table.name, fields, wanted)
        try:
            rows.store_rows(table.name, fields, wanted)
        except (DataError, IntegrityError) as error:
            # Its further lines quote the row.
            cause = str(error).partition("\n")[0]
            raise Refused(f"The database refused a row of {table.name}: {cause}.") from error
    if mender.misfits and not mend:
        advice = "Add --mend to put U+FFFD for each such character, and to cut what is too long."
        raise Refused("\n".join(["PostgreSQL cannot hold these values:", *mender.misfits, advice]))
    return [f"Mended: {one}" for one in mender.misfits]
