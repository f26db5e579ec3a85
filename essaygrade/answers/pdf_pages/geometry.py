"""Places on a page that has been turned so that its text is upright."""

from typing import NamedTuple


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def holds(self, x: float, y: float, slack: float = 0) -> bool:
        return (
            self.left - slack <= x <= self.right + slack
            and self.bottom - slack <= y <= self.top + slack
        )


class Frame(NamedTuple):
    paper: Box
    turns: int
    """Quarter turns clockwise."""

    def point(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self.paper
        if self.turns == 0:
            return x - left, y - bottom
        if self.turns == 1:
            return y - bottom, right - x
        return (right - x, top - y) if self.turns == 2 else (top - y, x - left)

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x1, y1), (x2, y2) = self.point(left, bottom), self.point(right, top)
        return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
