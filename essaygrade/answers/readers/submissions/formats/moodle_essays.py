"""Moodle's "Download essay responses" plugin: a file for each attempt and question.

Source: report.php in github.com/PhilippImhof/moodle-quiz_essaydownload.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import typed_text_with
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.questions import QuestionDraft, stable_key
from essaygrade.answers.readers.submissions import essay_pages
from essaygrade.answers.readers.submissions.handed_in import (
    Attachment,
    HandedIn,
    Sorting,
    asked,
    read_together,
)
from essaygrade.answers.records import DocumentRecord, StudentRecord
from essaygrade.core.wording import first_few

_ATTEMPT = r"(?P<folder>(?P<student>[^/]*?)_(?P<attempt>\d{1,18})_\d{8}_\d{6})"
_QUESTION = r"Q(?:uestion)?_(?P<number>[^/]{1,16}?)_-_(?P<name>[^/]*?)"
_FILE = r"(?:(?P<part>response|questiontext)\.(?:txt|pdf)|attachments/(?P<file>[^/]+))$"
_PATHS = (
    re.compile(rf"(?:^|/){_ATTEMPT}/{_QUESTION}[/_]{_FILE}"),
    re.compile(rf"(?:^|/){_QUESTION}/{_ATTEMPT}[/_]{_FILE}"),
    re.compile(rf"(?:^|/){_ATTEMPT}_allquestions_(?P<number>)(?P<name>){_FILE}"),
)
_STATISTICS = re.compile(r"(?<!\d)\d+ [^\d\n]{2,20}, \d+ [^\d\n(]{2,20}\([^\d()]{5,60}\)\Z")
_ENGLISH_STATISTICS = re.compile(r"(?<!\d)\d+ words, \d+ characters \(not counting spaces\)\Z")
_ATTACHED = re.compile(
    r"(?:Attachments|Liitteet|Anhänge|Bilagor|Bijlagen|Annexes|Vedlegg|Adjuntos) ?: "
    r"[^\n]{1,2000} \(\d[\d.,]*\s?[^\W\d]+\)\Z"
)
_ERROR = re.compile(r"[^\W\d_]+-\d+\.txt")


@dataclass
class _Answer:
    work: HandedIn
    number: str
    name: str
    """Its question's. A question drawn at random has its own name, and the number of its place."""
    text: str = ""
    parts: dict[str, DocumentRecord] = field(default_factory=dict)


def sort(entries: Sequence[Entry]) -> Sorting | None:
    parsed = [(_parse(entry), entry) for entry in entries]
    ours = [(found, entry) for found, entry in parsed if found]
    if not any(found["part"] == "response" for found, _entry in ours):
        return None
    strays = [entry for found, entry in parsed if not found]
    sorting = Sorting(_("Moodle's essay responses"), [], strays, has_attempts=True)
    is_in_one = not all(found["number"] for found, _entry in ours)
    answers = _in_one_file(ours) if is_in_one else _in_own_files(ours)
    for answer in answers:
        _read(answer)
        sorting.decodings += (part.decoding for part in answer.parts.values())
    _drop_remarks([answer.work for answer in answers])
    answers.sort(key=lambda one: (len(one.number), one.number))
    if _name_questions(answers):
        sorting.warnings.append(
            _(
                "Some questions are told apart only by their place. If the quiz shuffled its "
                "questions or drew them at random, download it again with the question text."
            )
        )
    if any(_ERROR.fullmatch(entry.path.name) for entry in strays):
        sorting.warnings.append(_("Moodle reported an error, so answers may be missing."))
    sorting.students = [answer.work for answer in answers]
    attempts = Counter(
        key for key, _n in dict.fromkeys((w.student.key, w.attempt) for w in sorting.students)
    )
    if repeated := [key for key, count in attempts.items() if count > 1]:
        sorting.warnings.append(
            _(
                "Attempts under one name are taken for one student's: %(names)s. If two students "
                "share a name, download it again with their user IDs in the filename template."
            )
            % {"names": first_few(repeated)}
        )
    return sorting


def _parse(entry: Entry) -> re.Match[str] | None:
    return next(filter(None, (path.search(str(entry.path)) for path in _PATHS)), None)


def _started(found: re.Match[str], number: str = "") -> _Answer:
    name = _spaced(found["student"])
    student = StudentRecord(name or f"Attempt {found['attempt']}", name)
    work = HandedIn(student, found["folder"], attempt=int(found["attempt"]))
    return _Answer(work, number or found["number"], _spaced(found["name"]))


def _spaced(name: str) -> str:
    return " ".join(name.replace("_", " ").split())


def _in_own_files(files: Sequence[tuple[re.Match[str], Entry]]) -> list[_Answer]:
    answers: dict[tuple[str, ...], _Answer] = {}
    parts = iter(
        read_together([Attachment(e, f"{f['part']}{e.path.suffix}") for f, e in files if f["part"]])
    )
    for found, entry in files:
        answer = answers.setdefault(found.group("folder", "number", "name"), _started(found))
        if found["part"]:
            answer.parts[found["part"]] = next(parts)
        else:
            names = [answer.work.student.name]
            answer.work.attachments.append(Attachment(entry, found["file"], names))
    return list(answers.values())


def _in_one_file(files: Sequence[tuple[re.Match[str], Entry]]) -> list[_Answer]:
    answers: dict[str, list[_Answer]] = defaultdict(list)
    for found, entry in (pair for pair in files if pair[0]["part"] == "response"):
        for place, part in enumerate(essay_pages.by_question(entry, _spaced(found["student"])), 1):
            answers[found["folder"]].append(_started(found, str(place)))
            answers[found["folder"]][-1].parts["response"] = part
    for found, entry in files:
        theirs = answers[found["folder"]]
        if found["part"] == "questiontext":
            # These pages have no numbers, so a question that takes two cannot be placed.
            pages = essay_pages.by_page(entry)
            for answer, page in zip(
                theirs, pages if len(pages) == len(theirs) else (), strict=False
            ):
                answer.parts["questiontext"] = page
        elif found["file"] and len(theirs) == 1:
            names = [theirs[0].work.student.name]
            theirs[0].work.attachments.append(Attachment(entry, found["file"], names))
        elif found["file"]:
            # Its folder counts all the quiz's questions, and the pages only the essays.
            problem = _("It is attached to “%(question)s”, which may be this question.")
            problem %= {"question": _spaced(found["name"])}
            document = replace(Attachment(entry, found["file"]).read(), text="", problem=problem)
            for answer in theirs:
                answer.work.documents.append(document)
    return [answer for theirs in answers.values() for answer in theirs]


def _read(answer: _Answer) -> None:
    work, response = answer.work, answer.parts.get("response")
    names = essay_pages.names_in(response.content if response else b"", work.student.name)
    if question := answer.parts.get("questiontext"):
        answer.text = _body(question, names)
    if response is None:
        work.documents.append(typed_text_with(_("The response's file is not in the download.")))
        return
    work.typed = _body(response, names).rstrip()
    # A PDF's header would show the name, so the original is kept only if it must be read.
    if response.problem:
        work.documents.append(replace(response, text=""))


def _drop_remarks(works: Sequence[HandedIn]) -> None:
    """Take off the word count and the list of attachments that the plugin puts after a response."""
    texts = [work.typed for work in works if work.typed]
    # In another language only its shape is known, which "3 protons, 4 neutrons (lithium)" has too.
    is_counted = len(texts) > 1 and all(map(_STATISTICS.search, texts))
    for work in works:
        text = (_STATISTICS if is_counted else _ENGLISH_STATISTICS).sub("", work.typed).rstrip()
        if attached := _ATTACHED.search(text):
            text = text[: attached.start()].rstrip()
            if not (work.attachments or work.documents):
                problem = _("A file that was handed in is not in the download. See it in the LMS.")
                work.documents.append(typed_text_with(problem))
        work.typed = text


def _body(part: DocumentRecord, names: Sequence[str]) -> str:
    is_pdf = part.name.endswith(".pdf")
    return essay_pages.split_header(part.text, names)[1] if is_pdf else part.text


def _name_questions(answers: Sequence[_Answer]) -> bool:
    """By name, and where names are alike by text too. Says whether some go by their place."""
    texts = defaultdict(set)
    for one in answers:
        texts[one.name].add(stable_key(one.text))
    keys = [
        stable_key(one.name if one.name and len(texts[one.name]) == 1 else f"{one.name} {one.text}")
        for one in answers
    ]
    counts = Counter((one.work.place, key) for one, key in zip(answers, keys, strict=True))
    by_place = {key for (_place, key), count in counts.items() if count > 1 or not key}
    questions: dict[str, QuestionDraft] = {}
    labels: Counter[str] = Counter()
    for one, named in zip(answers, keys, strict=True):
        key = f"{named} #{one.number}".strip() if named in by_place else named
        if key not in questions:
            label = one.name or f"Q{len(questions) + 1}"
            labels[label] += 1
            label += f" ({labels[label]})" if labels[label] > 1 else ""
            questions[key] = asked(key, label, one.text)
        one.work.question = questions[key]
    return bool(by_place)
