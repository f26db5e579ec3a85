"""Reading a Moodle quiz. A review gives each question as a page of HTML, and no question ID."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from essaygrade.answers.readers import answer_text, html_text, pictures_in
from essaygrade.answers.records import Counting, Kind
from essaygrade.courses.models import Person
from lti.lms.connector import Activity, Attempt, Pull, Response, Work
from lti.lms.gradebook import Part, Recipient
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.replies import Question, Quiz, QuizAttempt, QuizAttempts, Review
from lti.protocol.replies import needed, parse, unexpected

_METHODS: dict[int | None, Counting] = {1: Counting.HIGHEST, 2: Counting.AVERAGE, 3: Counting.FIRST}
_KINDS = {"essay": None, "shortanswer": Kind.SHORT}


def quiz_work(client: MoodleClient, activity: Activity, pull: Pull) -> Iterator[Work]:
    for person in pull.each(pull.people.values()):
        finished = _finished(client, activity, person)
        if not finished:
            continue
        attempts = []
        for one in counting_of(activity).counted(sorted(finished, key=lambda one: one.attempt)):
            questions = review(client, one.id)
            responses = [
                _response(client, key, question, person)
                for key, question in _keyed(questions)
                if key and question.maxmark
            ]
            key = {"id": one.id, "finished": len(finished)}
            attempts.append(Attempt(responses, key, parts_of(questions)))
        if any(one.responses for one in attempts):
            yield Work(f"user:{person.lms_id}", [person], attempts)


def counting_of(activity: Activity) -> Counting:
    return _METHODS.get(parse(Quiz, activity.settings).grademethod, Counting.LAST)


def has_later_attempt(client: MoodleClient, activity: Activity, recipient: Recipient) -> bool:
    if counting_of(activity) == Counting.FIRST:
        return False
    finished = _finished(client, activity, recipient.person)
    return len(finished) > int(recipient.attempt["finished"])


def _finished(client: MoodleClient, activity: Activity, person: Person) -> list[QuizAttempt]:
    attempts = client.read(
        QuizAttempts,
        "mod_quiz_get_user_quiz_attempts",
        quizid=activity.id,
        userid=person.lms_id,
        status="finished",
    ).attempts
    # That status includes abandoned attempts, which Moodle never grades.
    return [one for one in attempts if one.state == "finished"]


def review(client: MoodleClient, attempt_id: int) -> list[Question]:
    """The questions of an attempt, less its descriptions."""
    reply = client.read(Review, "mod_quiz_get_attempt_review", attemptid=attempt_id)
    return [one for one in reply.questions if one]


def parts_of(questions: list[Question]) -> list[Part]:
    return [
        Part(question_key=key, worth=str(question.maxmark), mark=_mark(question))
        for key, question in _keyed(questions)
    ]


def _mark(question: Question) -> str | None:
    mark = question.mark.replace(",", ".")
    if mark or (question.state != "needsgrading" and question.type != "essay"):
        # A question that was left unanswered has no mark, and counts as nothing.
        return mark or "0"
    return "0" if question.state in ("gaveup", "mangaveup") else None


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


def _response(client: MoodleClient, key: str, question: Question, person: Person) -> Response:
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
            documents += pictures_in(box.decode_contents())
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
    )
