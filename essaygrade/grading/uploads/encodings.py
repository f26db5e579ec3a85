"""Showing how text that is not Unicode was read, and the other ways in which it can be."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.http import QueryDict

from essaygrade.answers.readers.decoding import ENCODINGS, name_of, readings, sample_in
from essaygrade.answers.records import Decoding


def chosen_encoding(posted: QueryDict) -> str:
    chosen = posted.get("encoding", "")
    return chosen if chosen in ENCODINGS else ""


@dataclass(frozen=True)
class EncodingChoice:
    decodings: Sequence[Decoding]
    chosen: str

    @property
    def readings(self) -> list[tuple[str, str]]:
        return readings(self.decodings)

    @property
    def options(self) -> list[tuple[str, str, str]]:
        """Each encoding with its name and a sample, so that the right one can be seen."""
        return [(one, name_of(one), sample_in(self.decodings[0], one)) for one in ENCODINGS]
