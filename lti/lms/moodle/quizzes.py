"""Reading a Moodle quiz: which of a student's attempts count, and when they were due."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from django.utils.translation import gettext as _

from essaygrade.answers.records import Counting
from essaygrade.courses.models import Person
from lti.lms.absence import Circumstances
from lti.lms.connector import Activity, Attempt, Pull, Work
from lti.lms.gradebook import Part, Recipient
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.replies import Override, Overrides, Quiz, QuizAttempt, QuizAttempts
from lti.lms.moodle.reviews import AttemptReview
from lti.protocol.errors import LmsError, NotConnected
from lti.protocol.replies import parse

_METHODS: dict[int | None, Counting] = {1: Counting.HIGHEST, 2: Counting.AVERAGE, 3: Counting.FIRST}
_ATTEMPTS, _ATTEMPTS_BEFORE_5 = "mod_quiz_get_user_quiz_attempts", "mod_quiz_get_user_attempts"


def quiz_work(client: MoodleClient, activity: Activity, pull: Pull) -> Iterator[Work]:
    quiz, overrides = parse(Quiz, activity.settings), closing_overrides(client, activity)
    for person in pull.each(pull.people.values()):
        counted = counting_of(activity).counted(handed_in_by(client, activity, person))
        if any(one.state == "submitted" for one in counted):
            pull.note(_("Left for the next pull, as Moodle is still marking their attempt"))
            continue
        attempts = []
        for one in counted:
            review = AttemptReview(client, quiz, one.id)
            dates = quiz_circumstances(quiz, overrides, person, one.timefinish)
            attempts.append(Attempt(review.responses(person), {"id": one.id}, review.parts, dates))
        if any(one.responses for one in attempts):
            yield Work(f"user:{person.lms_id}", [person], attempts)


def counting_of(activity: Activity) -> Counting:
    return _METHODS.get(parse(Quiz, activity.settings).grademethod, Counting.LAST)


def has_unpulled_attempt(client: MoodleClient, activity: Activity, recipient: Recipient) -> bool:
    counted = counting_of(activity).counted(handed_in_by(client, activity, recipient.person))
    return not {one.id for one in counted} <= {one.key["id"] for one in recipient.attempts}


def current_parts(
    client: MoodleClient, activity: Activity, recipient: Recipient
) -> list[Sequence[Part]]:
    quiz, ids = parse(Quiz, activity.settings), [one.key["id"] for one in recipient.attempts]
    try:
        reviews = [AttemptReview(client, quiz, one) for one in ids]
    except LmsError:
        left = {one.id for one in handed_in_by(client, activity, recipient.person)}
        if not left:
            raise LmsError(_("Their attempts have been deleted in Moodle.")) from None
        if not left.issuperset(ids):
            raise LmsError(
                _("An attempt of theirs has been deleted in Moodle. Pull again.")
            ) from None
        raise
    if any(one.is_too_rounded for one in reviews):
        raise LmsError(
            _(
                "Moodle gives their marks rounded, so the total could be wrong. In the quiz's "
                "settings, under Appearance, set “Decimal places in marks for questions” to 2 or "
                "more, and preview again."
            )
        )
    return [one.parts for one in reviews]


def handed_in_by(client: MoodleClient, activity: Activity, person: Person) -> list[QuizAttempt]:
    """Oldest first. Moodle never grades an abandoned one, and has yet to a "submitted" one."""
    site = client.site
    is_older = site.offers(_ATTEMPTS_BEFORE_5) or (4,) <= site.version < (5,)
    function = _ATTEMPTS_BEFORE_5 if is_older and not site.offers(_ATTEMPTS) else _ATTEMPTS
    attempts = client.read(
        QuizAttempts, function, quizid=activity.id, userid=person.lms_id, status="all"
    ).attempts
    handed_in = [one for one in attempts if one.state in ("finished", "submitted")]
    return sorted(handed_in, key=lambda one: one.attempt)


def closing_overrides(client: MoodleClient, activity: Activity) -> list[Override] | None:
    """Those of the closing date, or None if Moodle does not tell."""
    try:
        told = client.read_if_offered(Overrides, "mod_quiz_get_overrides", quizid=activity.id)
    except NotConnected:
        raise
    except LmsError:
        # The role lacks mod/quiz:viewoverrides, as the connection check says.
        return None
    return [one for one in told.overrides if one.timeclose is not None] if told else None


def quiz_circumstances(
    quiz: Quiz, overrides: list[Override] | None, person: Person, finished: datetime | None
) -> Circumstances:
    """No attempt is late: Moodle takes no answer after the student's own closing date."""
    due, extension = quiz.timeclose, None
    own = next((one for one in overrides or () if one.userid == person.lms_id), None)
    if own:
        closes = datetime.fromtimestamp(own.timeclose, UTC) if own.timeclose else None
        due, extension = (due, closes) if due and closes and closes > due else (closes, None)
    elif overrides is None or any(one.userid is None for one in overrides):
        # Another date may be theirs, or their group's.
        due = None
    return Circumstances(finished, due, extension)
