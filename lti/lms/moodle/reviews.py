"""One quiz attempt's review: each question as a page of HTML, with a rounded mark and no ID."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from essaygrade.answers.readers import answer_text, html_text, unread_in
from essaygrade.answers.records import Kind
from essaygrade.courses.models import Person
from lti.lms.connector import Response
from lti.lms.gradebook import Part
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.replies import Question, Quiz, Review
from lti.protocol.replies import needed, unexpected

_KINDS = {"essay": None, "shortanswer": Kind.SHORT}
_NUMBER = re.compile(r"-?\d{1,9}(?:\.(\d{1,9}))?", re.ASCII)
_OUR_DECIMALS = 2
# Under any other behaviour a right answer can lose marks, and a wrong one keep some.
_ONE_TRY = {"deferredfeedback", "immediatefeedback", "manualgraded"}
_NEVER_NEGATIVE = {"essay", "shortanswer", "truefalse", "numerical", "match", "gapselect", "ddwtos"}


class AttemptReview:
    def __init__(self, client: MoodleClient, quiz: Quiz, attempt_id: int) -> None:
        self._client, self._quiz = client, quiz
        reply = client.read(Review, "mod_quiz_get_attempt_review", attemptid=attempt_id)
        self._questions = list(_keyed([one for one in reply.questions if one]))
        self._marks = [_shown_mark(question) for _, question in self._questions]
        errors = self._rounding_errors()
        total = reply.attempt.sumgrades if reply.attempt else None
        if total is not None and self._share_out(total, errors):
            errors = {}
        limit = Decimal("0.5").scaleb(-_OUR_DECIMALS)
        self._too_rounded = {place for place, error in errors.items() if error > limit}

    @property
    def parts(self) -> list[Part]:
        """A mark that may be wrong by more than our own rounding is left out."""
        parts = []
        for place, (key, question) in enumerate(self._questions):
            mark = None if place in self._too_rounded else self._marks[place]
            parts.append(Part(question_key=key, worth=str(question.maxmark), mark=mark))
            if _is_by_hand(question):
                parts[-1]["by_hand"] = True
        return parts

    @property
    def is_too_rounded(self) -> bool:
        """Whether a mark is left out that the total needs, or that ours must be compared with."""
        questions = (self._questions[place] for place in self._too_rounded)
        return any(not key or _is_by_hand(question) for key, question in questions)

    def responses(self, person: Person) -> list[Response]:
        return [
            _response(self._client, key, question, person, is_right=_is_right(question, part))
            for (key, question), part in zip(self._questions, self.parts, strict=True)
            if key and question.maxmark
        ]

    def _rounding_errors(self) -> dict[int, Decimal]:
        """By place, how far off each mark can be, once those that the state tells are exact."""
        errors = {}
        for place, (_, question) in enumerate(self._questions):
            shown = _NUMBER.fullmatch(question.mark.replace(",", "."))
            if not (shown and question.maxmark):
                continue
            error, exact = Decimal("0.5").scaleb(-len(shown[1] or "")), self._by_state(question)
            if exact is None or abs(exact - Decimal(shown[0])) > error:
                errors[place] = error
            elif exact != Decimal(shown[0]):
                self._marks[place] = str(exact)
        return errors

    def _by_state(self, question: Question) -> Decimal | None:
        if question.type != "essay" and self._quiz.preferredbehaviour not in _ONE_TRY:
            return None
        if question.state in ("gradedright", "mangrright"):
            return question.maxmark
        is_wrong = question.state in ("gradedwrong", "mangrwrong")
        return Decimal(0) if is_wrong and question.type in _NEVER_NEGATIVE else None

    def _share_out(self, total: Decimal, errors: dict[int, Decimal]) -> bool:
        """Make the marks add up to the attempt's unrounded total, if it tells whose the rest is.

        Among questions that are not graded here, it does not matter.
        """
        if not errors or (len(errors) > 1 and any(self._questions[one][0] for one in errors)):
            return False
        if not all(mark and _NUMBER.fullmatch(mark) for mark in self._marks):
            return False
        marks = [Decimal(mark or 0) for mark in self._marks]
        rest, place = total - sum(marks), min(errors)
        if abs(rest) > sum(errors.values()):
            return False
        if rest:
            self._marks[place] = str(marks[place] + rest)
        return True


def _shown_mark(question: Question) -> str | None:
    if not question.maxmark:
        # It has no state, and no mark unless someone gives it one.
        return "0"
    mark = question.mark.replace(",", ".")
    if mark or (question.state != "needsgrading" and question.type != "essay"):
        # A question that was left unanswered has no mark, and counts as nothing.
        return mark or "0"
    return "0" if question.state in ("gaveup", "mangaveup") else None


def _is_by_hand(question: Question) -> bool:
    return question.state.startswith("mangr")


def _is_right(question: Question, part: Part) -> bool:
    """A right answer at a second try has less than full marks."""
    mark = part["mark"] or ""
    is_full = bool(_NUMBER.fullmatch(mark)) and Decimal(mark) == question.maxmark
    return is_full and question.type == "shortanswer" and question.state.endswith("right")


def _keyed(questions: list[Question]) -> Iterator[tuple[str, Question]]:
    """By text, since a slot holds another question for another student. Others have no key."""
    seen: Counter[str] = Counter()
    for question in questions:
        if question.type not in _KINDS:
            yield "", question
            continue
        # With its letter case, since "CO" and "Co" are two questions.
        text = " ".join(_question_text(question).split())
        seen[text] += 1
        yield hashlib.sha256(f"{seen[text]} {text}".encode()).hexdigest()[:32], question


def _page(question: Question) -> BeautifulSoup:
    return BeautifulSoup(question.html, "html.parser")


def _question_text(question: Question) -> str:
    text = needed(_page(question).select_one(".qtext"), "questions.html")
    for hidden in text.select(".visually-hidden, .sr-only, .accesshide, .icon"):
        hidden.decompose()
    for blank in text.select("input"):
        blank.replace_with("_____")
    # Questions can differ in nothing but their picture.
    for image in text.select("img[src]"):
        try:
            name = unquote(urlsplit(str(image["src"])).path).rpartition("/")[2][:80]
        except ValueError:
            raise unexpected("questions.html") from None
        image.replace_with(f"[{image.get('alt') or name}]")
    return html_text(str(text))


def _response(
    client: MoodleClient, key: str, question: Question, person: Person, *, is_right: bool
) -> Response:
    page = _page(question)
    areas = question.responsefileareas
    documents = [client.document(file, [person]) for area in areas for file in area.files]
    if question.type == "essay":
        # A question that takes only attachments has no box.
        box = page.select_one(".ablock .qtype_essay_response")
        typed = ""
        if box and box.name == "textarea":
            typed = box.get_text()
        elif box:
            typed = html_text(box.decode_contents())
            documents += unread_in(box.decode_contents())
    else:
        field = needed(page.select_one("input[name$=_answer]"), "questions.html")
        typed = str(field.get("value") or "")
    right = page.select_one(".rightanswer") if question.type == "shortanswer" else None
    # "The correct answer is: …", in Moodle's language.
    reference = right.get_text().partition(":")[2].strip() if right else ""
    return Response(
        key,
        _question_text(question),
        question.maxmark,
        answer_text(typed, documents),
        _KINDS[question.type],
        (reference,) if reference else (),
        tuple(documents),
        is_right=is_right,
    )
