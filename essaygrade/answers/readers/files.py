"""Reading a file from disk with the columns' roles guessed, as the commands do."""

from pathlib import Path

from essaygrade.answers.readers.columns import ColumnRole, guess_roles
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.rows import Repeats, read_records
from essaygrade.answers.readers.tables import MAX_FILE_BYTES, read_table
from essaygrade.answers.records import ClassRecords, Kind


def read_file(
    path: Path, repeats: Repeats = Repeats.REFUSE, kind: Kind | None = None
) -> ClassRecords:
    try:
        with path.open("rb") as file:
            table = read_table(file.read(MAX_FILE_BYTES + 1), path.name)
    except OSError as error:
        raise UnreadableFile(f"{path} cannot be opened: {error.strerror}.") from error
    roles = guess_roles(table.headers, [row.cells for row in table.rows])
    records = read_records(table, roles, repeats, kind)
    pairs = zip(table.headers, roles, strict=True)
    if ignored := [header for header, role in pairs if header and role == ColumnRole.IGNORED]:
        records.warnings.append(f"Ignored columns: {', '.join(ignored)}.")
    return records
