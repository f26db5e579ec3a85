"""Rows of graded answers from a CSV file or SemEval-2013 Task 7's XML, and where its splits lie."""

import csv
import io
import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from bs4 import UnicodeDammit
from defusedxml import DefusedXmlException, ElementTree

REFERENCE_SEPARATOR = " ||| "
_REQUIRED = ("question_id", "question", "reference_answer", "answer", "correct")
_DELIMITERS = ",;\t|"
_IN_HEADER = re.compile(r"question[\s_-]+id\s*", re.IGNORECASE)
# The 2-, 3- and 5-way labels together.
_SEMEVAL_LABELS = (
    "correct",
    "incorrect",
    "contradictory",
    "partially_correct_incomplete",
    "irrelevant",
    "non_domain",
)
_TRAIN_PLACES = (
    "train.csv",
    "train",
    "sciEntsBank/train",
    "training/3way/sciEntsBank",
    "training/2way/sciEntsBank",
)

Rows = dict[str, dict[str, str]]
"""Cells by column name, under the row's place as a message would give it."""


class DatasetError(Exception):
    pass


def read_rows(path: Path) -> Rows:
    if path.is_dir() or path.suffix.lower() == ".xml":
        files = _xml_files(path) if path.is_dir() else [path]
        if not files:
            raise DatasetError(f"{path} has no .xml file. For CSV, name the file itself.")
        rows = {place: row for file in files for place, row in _xml_rows(file).items()}
    else:
        rows = _csv_rows(path)
    if not rows:
        raise DatasetError(f"{path} has no rows.")
    return rows


def train_path(folder: Path) -> Path:
    """The train split, in a folder of CSV files or in either of SemEval's archives."""
    for place in _TRAIN_PLACES:
        if (folder / place).exists():
            return folder / place
    if _xml_files(folder):
        return folder
    raise DatasetError(f"{folder} is not a folder with train.csv or SemEval's XML files.")


def paths_of_tests(folder: Path) -> dict[str, Path]:
    train = train_path(folder).resolve() if not any(folder.glob("test-*.csv")) else None
    if train is None or train.is_file():
        return {path.stem: path for path in sorted(folder.glob("test-*.csv"))}
    if train.parts[-3:-2] == ("training",):
        home = train.parents[2].joinpath("test", *train.parts[-2:])
    elif train.name == "train":
        home = train.parent
    else:
        return {}
    return {path.name: path for path in sorted(home.glob("test-*")) if path.is_dir()}


def _csv_rows(path: Path) -> Rows:
    content = path.read_bytes()
    if not content.strip():
        return {}
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise DatasetError(f"{path} is not text. Save it as CSV.")
    text = re.sub(r"\Asep=.\r?\n", "", text)
    written = [line for line in text.splitlines() if line.strip(f"{_DELIMITERS} ")]
    header_line = next(filter(_IN_HEADER.search, written), "".join(written[:1]))
    delimiter = max(_DELIMITERS, key=header_line.count)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    grid: list[list[str]] = []
    lines = io.StringIO(text, newline=None)
    try:
        grid.extend(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise DatasetError(
            f"{path}, row {len(grid) + 1}: a quotation mark is not closed where its cell ends."
        ) from error
    filled = [(n, row) for n, row in enumerate(grid, 1) if any(cell.strip() for cell in row)]
    if not filled:
        return {}
    # Above the header there may be a title.
    starts = (n for n, (_, row) in enumerate(filled) if any(map(_IN_HEADER.fullmatch, row)))
    filled = filled[next(starts, 0) :]
    header = _column_names(path, filled[0][1])
    needed = max(place for place, name in enumerate(header, 1) if name in (*_REQUIRED, "score"))
    rows = {}
    for number, cells in filled[1:]:
        place = f"{path}, row {number}"
        if any(cell.strip() for cell in cells[len(header) :]):
            raise DatasetError(
                f"{place}: more cells than the header. Quote text that contains “{delimiter}”."
            )
        if len(cells) < needed:
            raise DatasetError(f"{place}: fewer cells than the header.")
        # Joining two files leaves the second one's header in the middle.
        if cells != filled[0][1]:
            rows[place] = dict(zip(header, (cell.strip() for cell in cells), strict=False))
    return rows


def _column_names(path: Path, cells: list[str]) -> list[str]:
    names = [re.sub(r"[\s-]+", "_", cell.strip().casefold()) for cell in cells]
    if missing := " and ".join(f"“{name}”" for name in _REQUIRED if name not in names):
        found = ", ".join(names)[:200]
        raise DatasetError(f"{path}: every row needs {missing}, but the header has: {found}.")
    for name in (*_REQUIRED, "score"):
        if names.count(name) > 1:
            raise DatasetError(f"{path} has two columns named “{name}”.")
    return names


def _xml_files(folder: Path) -> list[Path]:
    # Beside Core, the 5-way archive may hold the same answers again with other annotation.
    source = folder / "Core" if (folder / "Core").is_dir() else folder
    return sorted(path for path in source.glob("*.[xX][mM][lL]") if not path.name.startswith("."))


def _xml_rows(path: Path) -> Rows:
    try:
        question = ElementTree.fromstring(path.read_bytes())
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise DatasetError(f"{path} cannot be read as XML: {error}.") from error
    text = question.find("questionText")
    if question.tag != "question" or text is None:
        raise DatasetError(f"{path} is not SemEval's XML: it needs <question> and <questionText>.")
    references = REFERENCE_SEPARATOR.join(map(_text, question.iter("referenceAnswer")))
    rows = {}
    for number, answer in enumerate(question.iter("studentAnswer"), 1):
        place, label = f"{path}, answer {number}", answer.get("accuracy", "")
        if label not in _SEMEVAL_LABELS:
            known = ", ".join(_SEMEVAL_LABELS)
            raise DatasetError(f"{place}: “accuracy” must be one of {known}, not “{label}”.")
        rows[place] = {
            "question_id": question.get("id") or path.stem,
            "question": _text(text),
            "reference_answer": references,
            "answer_id": answer.get("id", ""),
            "answer": _text(answer),
            "label": label,
            "correct": str(int(label == "correct")),
        }
    return rows


def _text(element: Element) -> str:
    return "".join(element.itertext()).strip()
