"""What regrade requests add to other pages, and to a release."""

from typing import Any

from django.template import Context

from essaygrade.core.page_parts import add_part
from essaygrade.grading.decisions.scope import in_scope
from essaygrade.grading.models import RegradeRequest
from essaygrade.grading.regrades.asking import LONGEST_REASON, threads_of
from essaygrade.grading.regrades.queue import Queue
from essaygrade.grading.regrades.replies import send_waiting_replies
from essaygrade.grading.regrades.windows import in_words, window_of
from essaygrade.grading.release.deliveries import ON_DELIVERY

LAST_OPENED = "regrade-answer"
"""In the session, so that a question's other pages can lead back to the request."""


def register() -> None:
    ON_DELIVERY.append(send_waiting_replies)
    add_part("assessment-state", "grading/regrades/_state.html", _queue_if_released)
    for place in ("assessment-finish", "after-release"):
        add_part(place, "grading/regrades/_state.html", _queue)
    add_part("assessment-links", "grading/regrades/_link.html")
    add_part("question-notices", "grading/regrades/_way_back.html", _way_back)
    add_part("own-report", "grading/regrades/_window.html", _window)
    add_part("own-answer", "grading/regrades/_thread.html", _thread)


def _queue(page: Context) -> dict[str, Any]:
    assessment = page["section"].assessment if "section" in page else page["assessment"]
    return {"queue": Queue(page["member"], assessment)}


def _queue_if_released(page: Context) -> dict[str, Any]:
    """The course's page knows already, and would ask again for each assessment."""
    return _queue(page) if page["section"].has_released else {"queue": None}


def _way_back(page: Context) -> dict[str, Any]:
    last = page["request"].session.get(LAST_OPENED)
    if last is None or "asked" in page:
        return {}
    unanswered = RegradeRequest.objects.filter(answer=last, sent_at=None, replied_at=None)
    return {"unanswered": in_scope(page["question"], unanswered).first()}


def _window(page: Context) -> dict[str, Any]:
    """A request is about an answer, and a zero for handing in nothing has none."""
    delivery = page["report"].delivery
    return {"window": in_words(window_of(delivery.release.assessment)) if delivery.marks else ""}


def _thread(page: Context) -> dict[str, Any]:
    delivery, known = page["report"].delivery, vars(page["request"]).setdefault("threads", {})
    if delivery.pk not in known:
        known[delivery.pk] = threads_of(delivery)
    return {"thread": known[delivery.pk].get(page["mark"]["answer_id"]), "longest": LONGEST_REASON}
