"""Rows of graded answers from a CSV file or SemEval-2013 Task 7's XML, and where its splits lie."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ml.datasets.csv_rows import csv_rows
from ml.datasets.errors import DatasetError

REFERENCE_SEPARATOR = " ||| "
_REQUIRED = ("question_id", "question", "reference_answer", "answer", "correct")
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


def read_rows(path: Path) -> Rows:
    if path.is_dir() or path.suffix.lower() == ".xml":
        files = _xml_files(path) if path.is_dir() else [path]
        if not files:
            raise DatasetError(f"{path} has no .xml file. For CSV, name the file itself.")
        rows = {place: row for file in files for place, row in _xml_rows(file).items()}
    else:
        rows = {
            f"{path}, row {number}": cells
            for number, cells in csv_rows(path, _REQUIRED, optional=["score"]).items()
        }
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
