"""Lists that an LMS gives a page at a time, each naming the next in its Link header."""

from collections.abc import Callable, Iterator
from typing import Any

from essaygrade.core.outbound import Reply


def follow_pages(url: str, get: Callable[[str], Reply]) -> Iterator[Any]:
    """Each page's JSON. A link back to a page that has been read ends the list."""
    seen = set()
    while url and url not in seen:
        seen.add(url)
        reply = get(url)
        yield reply.json()
        url = reply.next_page
