"""Making a backup. It changes nothing, and migrates nothing, so it can precede an upgrade."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from essaygrade.core.errors import Refused
from essaygrade.operations.backups import contents, files, rows, schema, sequences
from essaygrade.operations.backups.credentials import Credentials
from essaygrade.operations.backups.file_format import encrypting, is_backup


@dataclass(frozen=True)
class Saved:
    rows: int
    warnings: list[str]


def back_up(path: Path, passphrase: str, *, overwrite: bool = False) -> Saved:
    _require_free(path, overwrite)
    with files.written_whole(path) as file, encrypting(file, passphrase) as output, rows.snapshot():
        migrations = _migrations()
        models = schema.models_after(migrations)
        manifest = contents.Manifest(
            release=version("essaygrade"),
            made_at=timezone.now().isoformat(timespec="seconds"),
            migrations=[list(one) for one in migrations],
            last_ids=sequences.last_ids(models),
            secret_key=str(settings.SECRET_KEY),
            files=files.carried(),
        )
        credentials = Credentials(manifest.secret_key)
        tables = (
            replace(table, rows=credentials.passed(table.rows))
            for table in map(rows.read_table, models.values())
        )
        return Saved(contents.write(output, manifest, tables), credentials.warnings)


def _require_free(path: Path, overwrite: bool) -> None:
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and is_backup(path)):
        raise Refused(f"{path} exists, and is not a backup. Name a new file.")
    if path.exists() and not overwrite:
        raise Refused(f"{path} exists. Name a new file, or add --overwrite.")


def _migrations() -> list[schema.Migration]:
    migrations = schema.applied_migrations()
    if not migrations:
        raise Refused("There is no site here to back up. Check ESSAYGRADE_HOME and DATABASE_URL.")
    if unknown := schema.unknown_among(migrations):
        raise Refused(
            f"A newer essaygrade has changed this database ({unknown[0]}). Back it up with that."
        )
    return migrations
