"""Seeded properties: a class that is written in any promised way is read back whole."""

import csv
import io
import unicodedata
from html import escape

import docx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from essaygrade.answers.readers import (
    Entry,
    Table,
    UnreadableFile,
    format_of,
    open_files,
    read_document,
    read_records,
    read_submissions,
)
from essaygrade.answers.readers.text import clean
from tests.support.samples import exports
from tests.support.samples.documents import as_odt, as_pdf, as_zip, saved

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=15)

TRICKY = [*",;|\t\"'\n =-+@<>&\\#*_", "\r\n", '""', "\xa0", "ä", "€", "”", "NA", "007", "1,5"]
TRICKY += ["answer", "student", "Total", "sep=;", "Why?", "---", "<b>", "&lt;", "Word. "]
BEYOND_LATIN = ["😀", "👩‍🔬", "a\u0308", "\u2028", "\x85", "\u3000", "שלום", "漢"]
# Less what XML cannot hold, and the byte-order mark.
ANY_LETTER = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff\ufffe\uffff")
WINDOWS_LETTER = st.characters(codec="cp1252", exclude_categories=["Cc"])


def made_of(pieces, **size):
    return st.lists(pieces, **{"max_size": 12} | size).map("".join)


ANY_TEXT = made_of(st.sampled_from(TRICKY + BEYOND_LATIN) | ANY_LETTER)
WINDOWS_TEXT = made_of(st.sampled_from(TRICKY) | WINDOWS_LETTER)
QUESTIONS = ["Why, and how?", "Miksi suo on märkä?"]


def classes(text):
    """For each student, an answer to each question."""
    return st.lists(st.tuples(text, text), min_size=1, max_size=5)


def stored(text):
    if all(one.isspace() or unicodedata.category(one) == "Cf" for one in text):
        return ""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n")).strip()


def ink(text):
    """What a document keeps however it is laid out."""
    visible = text.replace("\xad", "").replace("\u200b", "")
    return "".join(unicodedata.normalize("NFD", visible).split())


def read(content, name):
    opened = open_files([Entry.at(name, len(content), lambda: content)])
    if isinstance(opened, Table):
        return read_records(opened, format_of(opened).roles())
    return read_submissions(opened)


def answers_in(content, name="class.csv"):
    records = read(content, name)
    assert all(answer.is_readable for answer in records.answers)
    asked = {question.key: question.text for question in records.questions}
    return sorted((one.student.key, asked[one.question_key], one.text) for one in records.answers)


def expected(answers, key="s{}"):
    return sorted(
        (key.format(number), question, stored(text))
        for number, texts in enumerate(answers, 1)
        for question, text in zip(QUESTIONS, texts, strict=True)
    )


def own_table(answers, is_wide):
    if is_wide:
        return [["student", *QUESTIONS], *([f"s{n}", *row] for n, row in enumerate(answers, 1))]
    rows = (
        [f"s{number}", question, text]
        for number, texts in enumerate(answers, 1)
        for question, text in zip(QUESTIONS, texts, strict=True)
    )
    return [["student", "question", "answer"], *rows]


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
@seeded
@given(st.data(), st.booleans(), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_a_csv(encoding, delimiter, data, is_wide, quoting):
    answers = data.draw(classes(WINDOWS_TEXT if encoding == "cp1252" else ANY_TEXT))
    text = as_text(own_table(answers, is_wide), delimiter=delimiter, quoting=quoting)
    content = ("\ufeff" * ("16" in encoding) + text).encode(encoding)
    assert answers_in(content) == expected(answers)


@seeded
@given(classes(ANY_TEXT), st.booleans())
def test_a_workbook(answers, is_wide):
    workbook = openpyxl.Workbook()
    for row in own_table(answers, is_wide):
        workbook.active.append(row)
    assert answers_in(saved(workbook), "class.xlsx") == expected(answers)


def test_an_emoji_that_a_workbook_escapes_in_halves():
    workbook = openpyxl.Workbook()
    for row in own_table([("_xD83D__xDE00_", "_xD83D_")], True):
        workbook.active.append(row)
    assert answers_in(saved(workbook), "class.xlsx") == expected([("😀", "\ufffd")])


def as_moodle_writes(text):
    text = text.strip()
    return f"'{text}" if text.startswith(tuple("=+-@")) else text or "-"


# Moodle's own apostrophe cannot be told from a student's.
FOR_MOODLE = ANY_TEXT.filter(lambda text: not text.strip().startswith("'"))


@seeded
@given(classes(FOR_MOODLE), st.sampled_from(sorted(exports.REPORT_HEADERS)), st.randoms())
def test_moodles_report_of_shuffled_questions(answers, language, random):
    attempts = []
    for number, texts in enumerate(answers, 1):
        slots = [(q, as_moodle_writes(t), "-") for q, t in zip(QUESTIONS, texts, strict=True)]
        attempts.append(exports.attempt(f"S{number} Oka", *random.sample(slots, 2)))
    content = as_text(exports.responses_report(*attempts, language=language)).encode()
    assert answers_in(content) == expected(answers, "s{}@x.org")


@seeded
@given(
    st.lists(FOR_MOODLE.filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(sorted(exports.WORKSHEET_HEADERS)),
)
def test_moodles_worksheet(texts, language):
    named = {f"S{n} Oka": as_moodle_writes(text) for n, text in enumerate(texts, 1)}
    assert answers_in(exports.worksheet(named, language)) == [
        (f"Participant {n}", "", stored(text)) for n, text in enumerate(texts, 1)
    ]


@seeded
@given(classes(ANY_TEXT))
def test_canvass_classic_report(answers):
    header = ["name", "id", "section", "section_id", "submitted", "attempt"]
    header += [f"71: {QUESTIONS[0]}", "1.0", f"72: {QUESTIONS[1]}", "2.0", "n correct", "score"]
    rows = [
        [f"S{n} Oka", n, "Biology", 3, "2026-05-05 09:00:00 UTC", 1, first, 0, second, 0, 0, 0]
        for n, (first, second) in enumerate(answers, 1)
    ]
    assert answers_in(as_text([header, *rows]).encode()) == expected(answers, "{}")


@seeded
@given(classes(ANY_TEXT))
def test_canvass_new_quiz_report(answers):
    header = ["Name", "ID", "SISID", "SectionIDs", "Submitted", "Attempt"]
    rows = [[f"S{n} Oka", n, "", 3, "2026-05-05 09:00:00", 1] for n in range(1, len(answers) + 1)]
    for item, question in enumerate(QUESTIONS):
        header += ["ItemID", "ItemType", question, "EarnedPoints", "Status"]
        for row, texts in zip(rows, answers, strict=True):
            row += [item + 1, "essay", f"<p>{escape(texts[item])}</p>", 0, "Graded"]
    found = answers_in(as_text([header, *rows]).encode())
    assert [(*whose, ink(text)) for *whose, text in found] == [
        (*whose, ink(text)) for *whose, text in expected(answers, "{}")
    ]


def as_word(paragraphs):
    """With each character in a run of its own, as an edited document nearly has."""
    document = docx.Document()
    for text in paragraphs:
        paragraph = document.add_paragraph()
        for character in text:
            paragraph.add_run(character)
    return saved(document)


def as_html(paragraphs):
    return "".join(f"<p>{escape(text)}</p>" for text in paragraphs)


def as_markdown(paragraphs):
    def escaped(text):
        return "".join(
            f"\\{c}" if c.isascii() and not c.isalnum() and c != " " else c for c in text
        )

    return "\n\n".join(escaped(" ".join(text.split())) for text in paragraphs).encode()


WRITERS = {
    "docx": as_word,
    "odt": lambda paragraphs: as_odt(*paragraphs),
    "html": lambda paragraphs: as_html(paragraphs).encode(),
    "md": as_markdown,
    "txt": lambda paragraphs: "\r\n".join(paragraphs).encode("utf-16"),
}
PARAGRAPHS = st.lists(ANY_TEXT, min_size=1, max_size=4)


@pytest.mark.parametrize("ending", WRITERS)
@seeded
@given(PARAGRAPHS)
def test_a_document(ending, paragraphs):
    document = read_document(f"a.{ending}", WRITERS[ending](paragraphs))
    assert (ink(document.text), document.problem) == (ink(" ".join(paragraphs)), "")


WORDS = st.sampled_from(["the", "märkä", "Osmosis", "cells.", "42", "(a)", "<b>", "“so”", "€3.5"])


@settings(seeded, max_examples=5)
@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=9), min_size=1, max_size=4), st.integers(1, 60)
)
def test_a_pdf_of_several_pages(paragraphs, times):
    texts = [f"Part {' '.join(words * times)}" for words in paragraphs]
    document = read_document("a.pdf", as_pdf(*texts))
    assert (document.text.split(), document.problem) == (" ".join(texts).split(), "")


LAYOUTS = {
    "a file each": ("s{}", "s{}.html", as_html),
    "a folder each": ("s{}", "class/s{}/work/essay.txt", "\n".join),
    "Moodle's files": ("Participant {}", "Väinö Ö_{}_assignsubmission_file/ö 1.txt", "\n".join),
    "Moodle's typed text": (
        "Participant {}",
        "Väinö Ö_{}_assignsubmission_onlinetext/onlinetext.html",
        lambda paragraphs: exports.online_text(as_html(paragraphs)),
    ),
    "Canvas's files": ("{}", "oväinö_{0}_90{0}_essay.txt", "\n".join),
    "Canvas's typed text": (
        "{}",
        "oväinö_{}_text.html",
        lambda paragraphs: exports.canvas_page("Väinö O", as_html(paragraphs)),
    ),
}


@pytest.mark.parametrize(("key", "path", "write"), LAYOUTS.values(), ids=LAYOUTS)
@seeded
@given(st.lists(PARAGRAPHS, min_size=2, max_size=4))
def test_a_zip(key, path, write, essays):
    content = as_zip({path.format(n): write(essay) for n, essay in enumerate(essays, 1)})
    assert [(student, ink(text)) for student, _, text in answers_in(content, "class.zip")] == [
        (key.format(n), ink(" ".join(essay))) for n, essay in enumerate(essays, 1)
    ]


@settings(seeded, max_examples=150)
@given(
    made_of(st.sampled_from(TRICKY + ["student,answer\n", "Response 1", "\0"]), max_size=30),
    st.binary(max_size=4),
    st.sampled_from(["csv", "txt", "xlsx", "ods", "json", "zip", "pdf", "docx"]),
)
def test_anything_else_is_read_or_refused_in_words(text, start, ending):
    try:
        assert read(start + text.encode(), f"a.{ending}").answers
    except UnreadableFile as refusal:
        assert str(refusal).endswith((".", "”"))


@seeded
@given(made_of(st.sampled_from("\u0301\u0323\u0327\u0344\u0f73\u0903😀"), min_size=30, max_size=90))
def test_a_pile_of_accents_is_normalised_like_any_text(marks):
    assert clean(f"a{marks}e") == unicodedata.normalize("NFC", f"a{marks}e")
