import numpy as np
import pytest

from essaygrade.analysis import cache
from essaygrade.analysis.api import current_analysis, request_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import sentences_of
from ml.encoders import load_encoder
from tests.support.clients.pages import run_queued_jobs
from tests.support.samples.classes import CARS


def test_sentences_are_loaded_once_and_read_only(essay, django_assert_num_queries):
    analysis = current_analysis(essay)
    stored = sentences_of(analysis)
    with django_assert_num_queries(0):
        assert (
            sentences_of(Analysis(pk=analysis.pk, cross_encoder=analysis.cross_encoder)) is stored
        )
    with pytest.raises(ValueError, match="read-only"):
        stored.vectors[0] = 0


def test_sentences_are_found_by_answer_and_offset(essay):
    analysis, ben = current_analysis(essay), essay.answers.get(student__key="ben")
    stored = sentences_of(analysis)
    first, second = stored.rows_of(ben.pk)
    assert [stored.text(first), stored.text(second)] == ben.text.split("\n\n")
    assert stored.cluster_ids[first] == -1
    assert analysis.sentences.get(row=second).cluster_id == stored.cluster_ids[second]
    assert not stored.rows_of(0)

    passages = [(ben.pk, 0, 1), (ben.pk, 8, 10), (ben.pk, 7, 11), (ben.pk, 10, 999), (0, 0, 9)]
    expected = [[first], [], [first, second], [second], []]
    assert [stored.rows_under(*passage) for passage in passages] == expected
    which, rows = stored.rows_under_each(*np.transpose(passages))
    assert [rows[which == number].tolist() for number in range(5)] == expected


def test_matching_takes_effect_without_encoding_again(essay, monkeypatch):
    encoder, texts, replaced = load_encoder(), [], current_analysis(essay)
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda some: texts.extend(some) or encode(some))
    widths = set()
    for matching, fineness in [("terms", 1), ("meaning", -2)]:
        essay.matching, essay.fineness = matching, fineness
        essay.save()
        request_analysis(essay, afresh=True)
        run_queued_jobs()
        analysis = current_analysis(essay)
        assert (analysis.matching, analysis.fineness) == (matching, fineness)
        widths.add(sentences_of(analysis).vectors.shape[1])
    assert texts == [CARS]
    assert len(widths) == 2 and encode([CARS]).shape[1] in widths
    # A request that began before the new analysis ended finds nothing, rather than failing.
    assert len(sentences_of(replaced)) == 0


def test_the_analyses_used_longest_ago_are_dropped():
    loads = []
    rows_of = cache.AnalysisCache(
        lambda one: loads.append(one) or range(cache.MOST_CACHED_ROWS // 2)
    )
    first, second, third = (Analysis() for _ in range(3))
    for analysis in (first, second, first, third, first, second):
        rows_of(analysis)
    assert loads == [first, second, third, second]
