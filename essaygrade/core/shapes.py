"""Checking another server's JSON on arrival, against a model of the little that is read of it.

The types here are lenient, since a model that is stricter than a real server stops real work.
A mismatch is named by its path and never by its value, which can be a student's text.
"""

import logging
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, TypeVar

from django.utils.translation import gettext as _
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Beyond this, rounding to hundredths would exceed Decimal's precision.
_LARGEST = 10**25

Id = str
"""Sent as a number or as text."""
Text = Annotated[
    str, BeforeValidator(lambda given: "" if given is None or given is False else given)
]
"""Null is ""."""
Flag = Annotated[
    bool, BeforeValidator(lambda given: given if given and isinstance(given, str) else bool(given))
]
"""Null is False."""
Number = Annotated[Decimal, Field(gt=-_LARGEST, lt=_LARGEST)]
"""With the digits that were sent, as a number or as text."""
NumberOrNone = Annotated[
    Number | None, BeforeValidator(lambda given: None if given == "" else given)
]
Many = Annotated[list[T], BeforeValidator(lambda given: given or [])]
"""Null is an empty list."""
Maybe = Annotated[T | None, BeforeValidator(lambda given: given or None)]
"""An object, or None for anything empty: PHP writes an empty object as []."""


class Shape(BaseModel):
    """An object in a reply. Unknown fields are ignored; one with no default must be there."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True, frozen=True)

    def __repr_args__(self) -> list[tuple[str, Any]]:
        # Keeps values out of logs and error reports.
        return []


def validated(shape: type[T], given: object, refusal: Callable[[str], Exception]) -> T:
    """`given` as a `shape`. Otherwise it raises the `refusal` of the first wrong field's path."""
    try:
        result: T = _adapter(shape).validate_python(given)  # type: ignore[arg-type]
        return result
    except ValidationError as error:
        path = first_path(error)
        logger.warning("A reply is no %s: %s at %s", error.title, error.errors()[0]["type"], path)
    # Out here, so that pydantic's error, which quotes the value, is not kept as its context.
    raise refusal(path)


def first_path(error: ValidationError) -> str:
    """Where the first mismatch is, such as `members[2].roles`."""
    steps = (f"[{s}]" if isinstance(s, int) else f".{s}" for s in error.errors()[0]["loc"])
    return "".join(steps).removeprefix(".") or _("top level")


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
