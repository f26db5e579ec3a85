"""The plugin's two functions."""

from collections.abc import Iterator
from typing import Any

from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.plugin.replies import Page, Saved, Student
from lti.protocol.replies import needed, unexpected

FUNCTIONS = _READ, _SAVE = "local_essaygrade_get_quiz_attempts", "local_essaygrade_save_quiz_marks"


def is_installed(client: MoodleClient) -> bool:
    """Whether the token is the plugin's. One made by hand lacks its functions."""
    return all(map(client.site.offers, FUNCTIONS))


def pages(client: MoodleClient, quiz_id: str, *, with_answers: bool) -> Iterator[Page]:
    """Everyone who has a finished attempt."""
    after = 0
    while True:
        page = client.read(Page, _READ, quizid=quiz_id, after=after, answers=int(with_answers))
        yield page
        if not page.next:
            return
        if page.next <= after:
            raise unexpected("next")
        after = page.next


def read_student(client: MoodleClient, quiz_id: str, user_id: str) -> Student:
    students = client.read(Page, _READ, quizid=quiz_id, userid=user_id).students
    return needed(next((one for one in students if one.userid == user_id), None), "students")


def save_marks(
    client: MoodleClient, quiz_id: str, student: Student, marks: list[dict[str, Any]], releaser: str
) -> Saved:
    """All of them, unless the student's attempts are no longer as they were read."""
    return client.read(
        Saved,
        _SAVE,
        quizid=quiz_id,
        userid=student.userid,
        releaserid=releaser or 0,
        attemptids=[attempt.id for attempt in student.attempts],
        marks=marks,
    )
