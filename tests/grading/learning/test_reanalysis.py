"""Pages while a new analysis takes the old one's place."""

import pytest

from essaygrade.analysis.api import current_analysis, request_analysis
from essaygrade.analysis.stored import sentences_of, short_answers_of
from essaygrade.grading.essays.clusters import cluster_cards
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.short_answers.lines import MarkedClass
from tests.support.clients.pages import run_queued_jobs


def replaced_analysis(question):
    found = current_analysis(question)
    request_analysis(question, afresh=True)
    run_queued_jobs()
    return found


def test_a_request_that_found_the_old_analysis_still_shows_the_answers(quiz):
    marked = MarkedClass(quiz, replaced_analysis(quiz))
    assert (len(marked.rows), marked.analysis) == (8, current_analysis(quiz))
    assert marked.stored is short_answers_of(marked.analysis)


@pytest.mark.parametrize("was_loaded", [False, True])
def test_a_request_that_found_the_old_analysis_still_shows_the_clusters(essay, was_loaded):
    expected = [card.typical_text for card in cluster_cards(Essays(essay, current_analysis(essay)))]
    if not was_loaded:
        sentences_of.cache_clear()
    cards = cluster_cards(Essays(essay, replaced_analysis(essay)))
    assert [card.typical_text for card in cards] == expected != []
