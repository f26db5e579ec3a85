"""A New Quiz's questions, which have the points and notes that its report lacks."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from essaygrade.answers.readers import html_text
from essaygrade.answers.readers.questions import stable_key
from lti.lms.canvas.quizzes.replies import NewQuizItem
from lti.lms.canvas.quizzes.report import Answered, Reported


class Items:
    def __init__(self, listed: Sequence[NewQuizItem]) -> None:
        self._by_id = {item.question.id: item for item in listed if item.question.item_body}
        self._by_text: dict[str, list[NewQuizItem]] = defaultdict(list)
        for item in listed:
            self._by_text[stable_key(html_text(item.question.item_body))].append(item)
        self._drawn_worths = {item.points_possible for item in listed if item.entry_type == "Bank"}

    def find(self, answered: Answered) -> NewQuizItem | None:
        """None for a question drawn from a bank, since those are not listed."""
        if answered.key in self._by_id or not answered.question:
            return self._by_id.get(answered.key)
        # The report's ID need not be the list's, as after an edit.
        alike = self._by_text.get(stable_key(answered.question), [])
        is_clear = len({(one.points_possible, one.grading_notes) for one in alike}) == 1
        return alike[0] if is_clear else None

    def worths(self, reported: Reported) -> list[Decimal | None]:
        """Each question's points, where they are certain."""
        known = [item.points_possible if item else None for item in map(self.find, reported.items)]
        if len(self._drawn_worths) != 1:
            return known
        # Every bank gives the same, so that is what the rest are worth, if the total agrees.
        [drawn] = self._drawn_worths
        filled = [drawn if worth is None else worth for worth in known]
        return filled if sum(filter(None, filled)) == reported.possible else known
