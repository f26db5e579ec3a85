"""Reading JSON Lines so that every complaint names its line."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ml.datasets.errors import DatasetError
from ml.datasets.files import File


@dataclass(frozen=True)
class Row:
    path: File
    line: int
    fields: dict[str, Any]
    unit: str = "line"

    def error(self, problem: str) -> DatasetError:
        return DatasetError(f"{self.path}, {self.unit} {self.line}: {problem}.")

    def get(self, name: str, kinds: tuple[type, ...], wanted: str) -> Any:
        if name not in self.fields:
            raise self.error(f"every row needs “{name}”")
        if type(self.fields[name]) not in kinds:
            raise self.error(f"“{name}” must be {wanted}")
        return self.fields[name]

    def text(self, name: str) -> str:
        text: str = self.get(name, (str,), "text")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise self.error(f"“{name}” has half of an escaped character") from error
        return text

    def key(self, name: str) -> str:
        return str(self.get(name, (str, int), "text or a whole number"))


def numbered_lines(path: File) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without their endings. An empty file is refused."""
    is_empty = True
    with path.open("rb") as file:
        for number, content in enumerate(file, 1):
            try:
                line = content.decode("utf-8-sig").rstrip("\r\n")
            except UnicodeDecodeError as error:
                raise Row(path, number, {}).error("this is not UTF-8 text") from error
            if line.strip():
                is_empty = False
                yield number, line
    if is_empty:
        raise DatasetError(f"{path} has no rows.")


def json_rows(path: File) -> Iterator[Row]:
    for number, line in numbered_lines(path):
        try:
            row = Row(path, number, json.loads(line))
        except json.JSONDecodeError as error:
            raise Row(path, number, {}).error(f"this is not JSON Lines: {error.msg}") from error
        if not isinstance(row.fields, dict):
            raise row.error("each line must be a JSON object")
        yield row
