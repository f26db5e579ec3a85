import pytest

from tests.support.clients.essay_grader import Grader


@pytest.fixture
def grader(teacher, essay):
    return Grader(teacher, essay)


@pytest.fixture
def rubric(grader):
    """Air, in ada, ben and cy, and Shops, in ada, cy and dee."""
    air, shops = grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "1,5")
    grader.confirm_shown(air)
    grader.confirm_shown(shops)
    return air, shops
