from html import escape

from tests.support.samples.classes import as_csv
from tests.support.samples.downloads import Download
from tests.support.samples.exports import paragraphs

SUBMITTED = "2026-05-01 09:00:00 UTC"


def classic(sitting, worths=("1.0", "1.0")):
    header = ["name", "id", "sis_id", "section", "section_id", "submitted", "attempt"]
    for number, (text, worth) in enumerate(zip(sitting.questions, worths, strict=True), 701):
        header += [f"{number}: {text}", worth]
    rows = [[*header, "n correct", "n incorrect", "score"]]
    for writer in sitting.writers:
        answers = [cell for text in writer.answers for cell in (text, "0.0")]
        rows.append([writer.name, writer.number, "", "A", "5", SUBMITTED, "1", *answers, 0, 2, 0])
    return rows


def new_quiz(sitting, numbering=""):
    """`numbering` is what a tool added to the later copies of a header."""
    header = ["Name", "ID", "SISID", "SectionIDs", "Submitted", "ElapsedTime", "Attempt"]
    for place, text in enumerate(sitting.questions):
        end = numbering if place else ""
        header += [f"ItemID{end}", f"ItemType{end}", escape(text), f"EarnedPoints{end}"]
        header.append(f"Status{end}")
    rows = [[*header, "NoResponse", "PointsPossible", "OverallScore"]]
    for writer in sitting.writers:
        row = [writer.name, writer.number, "", "5", SUBMITTED, "00:05:00", "1"]
        for number, text in enumerate(writer.answers, 51):
            row += [number, "essay", paragraphs(text), "0.0", "Graded"]
        rows.append([*row, 0, 4, 0])
    return rows


def downloads(sitting):
    yield Download("classic.csv", as_csv(classic(sitting)))
    yield Download("classic saved again.csv", as_csv(classic(sitting, ("1.0", "1.0.1"))))
    yield Download("new.csv", as_csv(new_quiz(sitting)))
    yield Download("new saved again.csv", as_csv(new_quiz(sitting, "_1")))
