"""One model-written class, as each system's download would hold it.

Each module is named after a format's module, and its `downloads(sitting)` yields a `Download` for
each layout that the format reads.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Writer:
    number: int
    first: str
    last: str
    email: str
    answers: tuple[str, ...]
    """One for each question. A blank line parts paragraphs."""

    @property
    def name(self):
        return f"{self.first} {self.last}"


@dataclass(frozen=True)
class Sitting:
    questions: tuple[str, ...]
    writers: tuple[Writer, ...]


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes
    questions: int = 2
    """How many of the sitting's it holds. An assignment has the first."""
    has_wording: bool = True
    """It gives the questions' text."""
    has_blanks: bool = True
    """It lists an answer that is empty."""
    refusal: str = ""
    """For a download without answers, the words that name the right one."""


SITTING = Sitting(
    ("Why does a kettle fur up?", "What limits the size of a cell?"),
    (
        Writer(
            4101,
            "Aino",
            "Jääskeläinen",
            "aino@example.edu",
            ("Heat turns “hard” water's salts into chalk.\n\nIt settles, and stays.", "1/2 of it"),
        ),
        Writer(
            4102, "Bo", "O'Neill-Ruiz", "bo@example.edu", ("Lime & scale, if x < 3 or y > 4", "")
        ),
        Writer(
            4103, "Chidi", "van der Berg", "chidi@example.edu", ("-5 °C; no, 水垢", "Diffusion")
        ),
    ),
)
