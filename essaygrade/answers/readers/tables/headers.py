"""What a single column header says, in the words that instructors and their systems use."""

import re
from collections.abc import Sequence
from enum import Enum, auto


class Meaning(Enum):
    STUDENT_ID = auto()
    ROW_ID = auto()
    """Identifies a student only if nothing better does."""
    STUDENT = auto()
    NAME = auto()
    FIRST_NAME = auto()
    LAST_NAME = auto()
    EMAIL = auto()
    QUESTION_ID = auto()
    QUESTION = auto()
    REFERENCE = auto()
    MAX_POINTS = auto()
    ANSWER = auto()
    OTHER = auto()
    """A grade, a date or the like: known not to be an answer."""


# Spaces and punctuation do not count, so "student id" also stands for Student_ID and StudentId.
_NAMES = {
    Meaning.STUDENT_ID: """student id, student number, student no, id number, user id, username,
        user, login, sis id, sis user id, sis login id, candidate, candidate number, identifier,
        participant, learner id, opiskelijanumero, tunnus, käyttäjätunnus, matrikelnummer""",
    Meaning.ROW_ID: "id, essay id, answer id, response id, submission id, text id",
    Meaning.STUDENT: "student, pupil, learner, author, opiskelija, oppilas",
    Meaning.NAME: """name, full name, student name, your name, nimi, koko nimi, namn,
        vollständiger name, fullständigt namn""",
    Meaning.FIRST_NAME: "first name, given name, forename, etunimi, vorname, förnamn",
    Meaning.LAST_NAME: "last name, surname, family name, sukunimi, nachname, efternamn",
    Meaning.EMAIL: """email, email address, student email, mail, sähköposti, sähköpostiosoite,
        e mail adresse, e post, e postadress""",
    Meaning.QUESTION_ID: """question id, question number, question no, qid, item, item id,
        prompt id, task id, kysymysnumero""",
    Meaning.QUESTION: """question, question text, prompt, topic, task, kysymys, tehtävä, frage,
        fråga, pregunta""",
    Meaning.REFERENCE: """reference, references, reference answer, reference answers, model answer,
        right answer, correct answer, expected answer, answer key, solution, mallivastaus,
        oikea vastaus, musterlösung, richtige antwort, rätt svar, korrekt svar,
        respuesta correcta, bonne réponse, réponse correcte""",
    Meaning.MAX_POINTS: """max points, maximum points, max score, maximum score, max grade,
        maximum grade, max marks, max, points possible, out of, maksimipisteet""",
    Meaning.ANSWER: """answer, answers, response, responses, text, essay, student answer,
        student response, answer text, response text, essay text, full text, online text,
        submission, vastaus, essee, teksti, antwort, svar, respuesta, réponse""",
}
_BY_NAME = {
    "".join(name.split()): meaning for meaning, names in _NAMES.items() for name in names.split(",")
}
_PER_QUESTION = {Meaning.QUESTION, Meaning.REFERENCE, Meaning.MAX_POINTS, Meaning.ANSWER}
_OTHER_NAMES = """grade grades score scores points mark marks total label correct incorrect feedback
    comment comments notes status state started completed submitted modified duration time
    timestamp date attempt section group class course department institution pisteet arvosana
    palaute tila aloitettu suoritettu suorituskerran aikaleima ryhmä punkte bewertung"""
_OTHER_WORDS = frozenset(_OTHER_NAMES.split())
_WORTH = re.compile(
    r"(?<!\s)\s*[(\[（［]\s*(\d+(?:[.,．]\d+)?)\s*(?:p|pts?|points?|marks?)\.?\s*[)\]）］]", re.I
)
_QUESTION_LABEL = re.compile(r"(?:q|question|kysymys|tehtävä|frage)\W*\d+[a-z]?\b", re.I)
_INSTRUCTION = re.compile(
    r"\b(?:compare|define|describe|discuss|explain|how|what|why|name (?:an?|the|one|two|three))\b",
    re.I,
)
_GOOGLE_FORMS_EXTRA = re.compile(r"\[(?:score|feedback)\]$", re.I)
_LONGEST_NAME = 4
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}

MOODLE_GRADE = re.compile(r"[^\d/]{1,30}/ ?\d+(?:[.,]\d+)?")
MOODLE_PARTICIPANT = re.compile(r"\D{2,30}?(?P<number>\d{1,18})")
# Every part of a worksheet's status is followed by a dash, the last one too.
MOODLE_STATUS = re.compile(r"[^\n]{3,300} -\s+-")
CANVAS_QUESTION = re.compile(r"\d+:(?: .*)?", re.DOTALL)
POSSIBLE_POINTS = re.compile(r"\d{1,5}(?:[.,]\d+)?", re.ASCII)


def narrowed(text: str) -> str:
    """With full-width digits, letters and punctuation as ordinary ones, for comparing."""
    return text.translate(_NARROW)


def meaning_of(header: str) -> Meaning | None:
    header = narrowed(header)
    if _GOOGLE_FORMS_EXTRA.search(header):
        return Meaning.OTHER
    bare = split_worth(header)[0].casefold()
    words = re.findall(r"[^\W\d_]+", bare)
    # "Q1 answer" means what "Answer 1" does.
    numbered = number_in(header) is not None
    names = ["".join(words), "".join(words[1:]) if _QUESTION_LABEL.match(bare) else ""]
    for name in names:
        meaning = _BY_NAME.get(name)
        if meaning == Meaning.QUESTION and bare.endswith("#"):
            return Meaning.QUESTION_ID
        if meaning and (not numbered or meaning in _PER_QUESTION):
            return meaning
    is_name = len(words) <= _LONGEST_NAME and not bare.endswith(("?", "."))
    is_other = is_name and not _OTHER_WORDS.isdisjoint(words) and not _INSTRUCTION.search(bare)
    return Meaning.OTHER if is_other else None


def number_in(header: str) -> int | None:
    """The question number in a header such as "Response 2" or "Q2 points"."""
    found = re.search(r"\d{1,4}", split_worth(header)[0])
    return int(found[0]) if found else None


def question_number(header: str) -> int | None:
    """An answer column's number, unless the digits belong to its question: "What is 2+2?"."""
    return number_in(header) if is_label(header) or _QUESTION_LABEL.match(header) else None


def split_worth(header: str) -> tuple[str, str]:
    """The header without a note such as "(2 points)", and the number in that note."""
    found = _WORTH.search(header)
    return _WORTH.sub("", header).strip(), found[1] if found else ""


def is_label(header: str) -> bool:
    """Whether a header names its question ("Q2", "Response 2") without stating it."""
    bare = split_worth(header)[0]
    return bool(_QUESTION_LABEL.fullmatch(bare)) or meaning_of(bare) == Meaning.ANSWER


def asks_something(header: str) -> bool:
    bare = split_worth(header)[0]
    return "?" in narrowed(bare) or bare != header or bool(_QUESTION_LABEL.match(bare))


def reads_as_question(header: str) -> bool:
    is_long = len(header.split()) > _LONGEST_NAME
    return is_long or asks_something(header) or bool(_INSTRUCTION.search(header))


def canvas_questions(headers: Sequence[str]) -> list[int]:
    """The columns headed "<id>: <text>", each with its possible points as the next header."""
    named = {n for n, header in enumerate(headers[:-1]) if CANVAS_QUESTION.fullmatch(header)}
    priced = {n for n, header in enumerate(headers[1:]) if POSSIBLE_POINTS.fullmatch(header)}
    # One whole pair shows the format. A question whose headers were edited must not vanish.
    return sorted(named | priced) if named & priced else []


def heads_an_export(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row has the shape of an LMS's header, in whatever language."""
    is_report = any(map(MOODLE_GRADE.fullmatch, cells[6:])) and number_in(cells[-1]) is not None
    is_worksheet = len(cells) > 5 and any(map(MOODLE_STATUS.fullmatch, below))
    # Blackboard has “Question ID 1” under “Question ID”, or numbers six headers alike.
    pairs = zip(cells[2:-5], below[2:], strict=False)
    has_slots = any(re.fullmatch(rf"{re.escape(a[:60])} ?\d+", b) for a, b in pairs if a[4:])
    has_sixes = sum(bool(re.fullmatch(r"\D{3,40}1", cell)) for cell in cells) == 6
    is_results = has_slots or has_sixes
    return is_report or is_worksheet or is_results or bool(canvas_questions(cells))
