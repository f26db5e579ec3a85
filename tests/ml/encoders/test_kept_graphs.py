import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from huggingface_hub import constants

from ml.encoders import integer_graph
from ml.encoders.kept_graphs import kept_graph
from ml.encoders.quantised import QuantisedBert


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path))
    return tmp_path / "essaygrade"


def vector(revision, scale=1, epsilon=1e-9):
    """From a BERT without layers. A `scale` under the same revision shows whether it converted."""
    tables = ("word", "position", "token_type")
    weights = {f"embeddings.{one}_embeddings.weight": np.eye(3, dtype="f") for one in tables}
    weights["embeddings.LayerNorm.weight"] = np.array([scale, 1, 1], "f")
    weights["embeddings.LayerNorm.bias"] = np.ones(3, "f")
    return QuantisedBert(weights, 1, epsilon, revision).encode([[0, 1]], 1).tolist()


def test_a_model_is_converted_once_for_each_revision_setting_and_runtime(monkeypatch):
    first, scaled = vector("a"), vector(None, scale=5)
    assert vector("a", scale=5) == first != scaled
    assert vector("b", scale=5) == scaled
    assert vector("a", epsilon=1.0) == vector(None, epsilon=1.0) != first
    monkeypatch.setattr(integer_graph.onnxruntime, "__version__", "99")
    assert vector("a", scale=5) == scaled


def test_a_change_to_the_code_that_builds_a_graph_converts_it_again(tmp_path, monkeypatch):
    vector("a")
    (edited := tmp_path / "integer_graph.py").write_text("# Another release")
    monkeypatch.setattr(integer_graph, "__file__", str(edited))
    assert vector("a", scale=5) == vector(None, scale=5)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-9],
        # Still a valid model, with another weight.
        lambda content: content.replace(np.float32(1).tobytes(), np.float32(7).tobytes(), 1),
    ],
)
def test_a_damaged_file_is_made_again(folder, damage):
    expected, [file] = vector("a"), folder.iterdir()
    whole = file.read_bytes()
    file.write_bytes(damage(whole))
    assert file.read_bytes() != whole
    assert vector("a") == expected
    assert [one.read_bytes() for one in folder.iterdir()] == [whole]


def test_a_cache_that_cannot_be_written_costs_only_time(folder, caplog):
    folder.write_text("Permissions would not stop root, but a file in the folder's place does.")
    assert vector("a") == vector(None)
    assert "could not be kept" in caplog.text


def test_a_read_only_cache_is_still_read(monkeypatch):
    def refuse(*_):
        raise OSError("Read-only file system")

    first = vector("a")
    monkeypatch.setattr(os, "utime", refuse)
    assert vector("a", scale=5) == first


def test_two_workers_can_convert_at_once(folder):
    together, graph = threading.Barrier(2, timeout=30), os.urandom(4_000_000)

    def convert():
        together.wait()
        return graph

    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(lambda _: kept_graph("key", convert).read_bytes(), range(2)))
    assert found == [graph, graph] and len(list(folder.iterdir())) == 1


def test_what_is_long_unused_is_dropped(folder):
    used, unused = (kept_graph(key, lambda: b"graph") for key in ("used", "unused"))
    (draft := folder / "killed.draft").touch()
    for path in (used, unused, draft):
        os.utime(path, (0, 0))
    kept_graph("used", pytest.fail)
    assert {kept_graph("new", lambda: b"graph"), used} == set(folder.iterdir())
