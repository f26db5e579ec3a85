"""Public corpora have IDs that a spreadsheet once rounded, which no measurement needs."""

import io

from django.core.management import call_command


def test_a_corpus_is_measured_whatever_its_ids(tmp_path):
    rows = [f"2.58E+14,Why walk?,Walking is {word}. So I walk." for word in ("cheap", "healthy")]
    (file := tmp_path / "essays.csv").write_text("\n".join(["essay_id,prompt,text", *rows]))
    call_command("benchmark", "masking", str(file), stdout=(said := io.StringIO()))
    assert "of 12 words" in said.getvalue()
