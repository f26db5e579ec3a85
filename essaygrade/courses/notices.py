"""Telling people of something by email, where the site has a mail server."""

from collections.abc import Callable, Iterable

from essaygrade.courses.models import User


def tell(people: Iterable[User], wording: Callable[[], tuple[str, str]], path: str) -> None:
    """Send each a subject and a text, with a link to `path`, once the transaction has committed.

    `wording` is called in each reader's language. It holds no student's name, work or mark.
    """
