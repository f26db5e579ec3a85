"""Comments on passages of an essay."""

from django.db.models import Count, Max, QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, append, retire
from essaygrade.grading.decisions.passages import Passage, require_passages
from essaygrade.grading.decisions.rubric import require_short_enough
from essaygrade.grading.decisions.scope import in_scope, require_in_scope
from essaygrade.grading.models import Action, ActionKind, PassageComment


def standing_comments() -> QuerySet[PassageComment]:
    """The comments that count: not changed or deleted since, and not on a superseded answer."""
    return PassageComment.objects.filter(is_current=True, answer__is_current=True)


def used_comments(question: Question, most: int) -> list[tuple[str, int]]:
    """The texts to pick from, each with its uses: the commonest first, and then the latest."""
    texts = in_scope(question, standing_comments()).values_list("text")
    counted = texts.annotate(uses=Count("pk")).alias(latest=Max("pk"))
    return list(counted.order_by("-uses", "-latest")[:most])


def add_comment(actor: User, question: Question, passage: Passage, text: str) -> None:
    if not text.strip():
        raise Refused(_("Type the comment first."))
    with acting(actor, question, ActionKind.COMMENT) as action:
        require_in_scope(question, [passage.answer_id])
        # A request that is sent again finds its comment there.
        if not standing_comments().filter(text=text, **passage._asdict()).exists():
            _write(action, passage, text)


def change_comment(actor: User, question: Question, comment_id: int, text: str) -> None:
    """Replace a comment's text. An empty text deletes it."""
    with acting(actor, question, ActionKind.COMMENT) as action:
        found = in_scope(question, standing_comments()).filter(pk=comment_id)
        comment = found.first()
        if comment is None:
            raise Refused(_("This comment has been changed or deleted since. Reload the page."))
        if text != comment.text:
            retire(action, found)
            if text.strip():
                _write(action, Passage.of(comment), text)


def _write(action: Action, passage: Passage, text: str) -> None:
    require_passages(action.question, [passage])
    require_short_enough(text)
    append(action, [PassageComment(text=text, **passage._asdict())])
