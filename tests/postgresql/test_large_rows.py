"""An analysis's megabytes, which are stored while graders wait for the question's lock."""

import numpy as np
from django.db import connection

from essaygrade.analysis.models import Analysis
from essaygrade.analysis.vectors import pack, save_packed


def test_vectors_are_stored_whole_and_uncompressed(essay):
    analysis = essay.analysis
    analysis.vectors = packed = pack(np.ones((100, 512), np.float32))
    save_packed(analysis, "vectors")
    assert bytes(Analysis.objects.get().vectors) == analysis.vectors == packed
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_column_size(vectors) FROM analysis_analysis")
        assert cursor.fetchone() == (len(packed),)
