"""That each representation is the one that the essay paper defines."""

import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from transformers import AutoModel, AutoTokenizer

from ml.encoders import EncoderUnavailable, Spec, fit_to, load_encoder, transformer, unit_rows
from ml.encoders.laser_tokens import tokens_beside
from ml.encoders.word_vectors import read_word_vectors
from tests.support.samples import encoder_files
from tests.support.samples.encoder_files import word_vectors_bytes

# The third's bytes, as a binary vector, are spaces and line breaks.
VECTORS = {"suo": [3, 0], "hiiltä": [0, 4], "7": list(np.frombuffer(b"\n \n  \n \n", "<f4"))}


def cosines(encoder, texts):
    vectors = fit_to(encoder, texts).encode(texts)
    return vectors @ vectors.T


def plain_tfidf(texts):
    rows = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)).fit_transform(texts)
    return (rows @ rows.T).toarray()


def test_tfidf_is_over_the_characters_of_lemmas():
    texts = ["Koirat ovat taloissa.", "koira on talossa", "Kissat ja koirat"]
    lemmas = ["koira olla talo", "koira olla talo", "kissa ja koira"]
    assert np.allclose(cosines(load_encoder("tfidf"), texts), plain_tfidf(lemmas), atol=1e-5)
    assert not fit_to(load_encoder("tfidf"), ["", "?"]).encode(["word"]).any()
    with pytest.raises(EncoderUnavailable, match="must be fitted"):
        load_encoder("tfidf").encode(texts)


def test_a_large_vocabulary_is_folded_without_moving_cosines_far():
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abcdefghijkl    "), 600)) for _ in range(80)]
    vectors = fit_to(load_encoder("tfidf"), texts, "no-lemmas").encode(texts)
    assert vectors.shape[1] == 16_384
    assert np.allclose(vectors @ vectors.T, plain_tfidf(texts), atol=0.02)


def test_a_blend_is_the_mean_of_its_cosines(tmp_path):
    spec = f"vectors:{encoder_files.word_vectors(tmp_path, 0)}"
    texts = ["the cat sleeps", "the dog sleeps", "a bird sings"]
    halves = cosines(load_encoder(spec), texts) + cosines(load_encoder("tfidf"), texts)
    assert np.allclose(cosines(load_encoder(f"blend:{spec}"), texts), halves / 2, atol=1e-5)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", ["glove", "text", "binary"])
def test_word_vectors_in_each_format(form, pack, tmp_path):
    path = tmp_path / "vectors"
    path.write_bytes(pack(word_vectors_bytes(VECTORS, form)))
    read = read_word_vectors(path)
    assert read.rows == {"suo": 0, "hiiltä": 1, "7": 2}
    assert np.allclose(read.matrix, list(VECTORS.values()))
    assert read_word_vectors(path, only={"hiiltä", "absent"}).matrix.tolist() == [[0, 4]]
    means = load_encoder(f"vectors:{path}").encode(["Suo, muu HIILTÄ.", "suo-hiiltä", "muu"])
    assert np.allclose(means, [[0.6, 0.8], [0.6, 0.8], [0, 0]])


def test_glove_words_with_spaces_and_repeats(tmp_path):
    (tmp_path / "glove").write_bytes(b"a 1 2\r\n. . . 3 4\r\na 5 6\r\n\r\n")
    read = read_word_vectors(tmp_path / "glove")
    assert (read.rows, read.matrix.tolist()) == ({"a": 0, ". . .": 1}, [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "line 1"),
        (b"Dear reader, hello\n", "line 1 is not a word with 2 numbers"),
        (b"a 1 2\nb 1\n", "line 2"),
        (b"a 1 2\nb 1 2 3\n", "line 2"),
        (b"2 2\na 1\nb 1 2\n", "line 2"),
        (b"a 1 nan\n", "not finite"),
        (b"3 2\na 1 2\n", "announces 3 words, but it has 1"),
        (word_vectors_bytes(VECTORS, "binary")[:-4], "announces 3 words, but it has 2"),
        (b"2" + word_vectors_bytes(VECTORS, "binary")[1:], "it has more"),
        (gzip.compress(b"a 1 2\n" * 99, mtime=0)[:-12], "ended before"),
    ],
)
def test_damaged_word_vectors_are_refused(content, complaint, tmp_path):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(EncoderUnavailable, match=complaint):
        read_word_vectors(tmp_path / "vectors")


def test_laser_is_the_maximum_of_a_bilstm_over_bpe_pieces(tmp_path):
    path, text = encoder_files.laser(tmp_path, 0), "The\u200bbogs, then… ☃"
    pieces = ["the", "bo@@", "gs", ",", "th@@", "e@@", "n", ".@@", ".@@", ".", "☃"]
    assert tokens_beside(path)(text) == pieces

    checkpoint = torch.load(path, weights_only=True)
    weights = {name: one.numpy() for name, one in checkpoint["model"].items()}
    numbers = [checkpoint["dictionary"][piece] for piece in [*pieces[:-1], "<unk>", "</s>"]]

    def lstm(inputs, name):
        state = cell = np.zeros(12)
        for row in inputs:
            gates = weights[f"lstm.weight_ih_{name}"] @ row + weights[f"lstm.bias_ih_{name}"]
            gates += weights[f"lstm.weight_hh_{name}"] @ state + weights[f"lstm.bias_hh_{name}"]
            let_in, keep, _, let_out = np.split(1 / (1 + np.exp(-gates)), 4)
            cell = keep * cell + let_in * np.tanh(gates[24:36])
            yield (state := let_out * np.tanh(cell))

    states = weights["embed_tokens.weight"][numbers]
    for layer in ("l0", "l1"):
        backward = list(lstm(states[::-1], f"{layer}_reverse"))[::-1]
        states = np.hstack([list(lstm(states, layer)), backward])
    vector = load_encoder(f"laser:{path}").encode([text, "A longer text pads it. " * 9])[0]
    assert np.allclose(vector, unit_rows(states.max(axis=0)), atol=1e-4)


def test_what_is_not_laser_is_refused(tmp_path):
    alone = encoder_files.laser_checkpoint(tmp_path / "alone.pt", ["a"], 0)
    with pytest.raises(EncoderUnavailable, match="needs its .fcodes"):
        load_encoder(f"laser:{alone}")
    (tmp_path / "text.pt").write_text("Not found")
    torch.save({"cfg": {}, "model": {}}, tmp_path / "laser3.pt")
    # Unpickling any object could run code, so a file that holds one is not read.
    torch.save(torch.load(alone) | {"extra": Path()}, tmp_path / "object.pt")
    for name in ("text.pt", "laser3.pt", "object.pt"):
        with pytest.raises(EncoderUnavailable, match="not a BiLSTM checkpoint"):
            load_encoder(f"laser:{tmp_path / name}")


def test_bert_is_mean_pooled_whatever_its_folder_says(tmp_path):
    folder = encoder_files.sentence_transformer(tmp_path, 0)
    tokens = AutoTokenizer.from_pretrained(folder)("The cat sleeps.", return_tensors="pt")
    outputs = AutoModel.from_pretrained(folder)(**tokens).last_hidden_state[0].detach().numpy()
    as_bert, as_saved = load_encoder(f"bert:{folder}"), load_encoder(str(folder))
    texts = ["The cat sleeps.", "The dog runs along the river."]
    assert np.allclose(as_bert.encode(texts)[0], unit_rows(outputs.mean(axis=0)), atol=1e-5)
    assert np.allclose(as_saved.encode(texts)[0], unit_rows(outputs.max(axis=0)), atol=1e-5)
    assert as_bert.revision != as_saved.revision
    assert as_saved is transformer.load_encoder(str(folder)) is load_encoder(f"sbert:{folder}")


def test_specs(tmp_path, monkeypatch):
    assert Spec.parse("finbert") == Spec("bert", "TurkuNLP/bert-base-finnish-uncased-v1")
    assert Spec.parse("someone/model") == Spec("sbert", "someone/model")
    assert Spec.parse("blend:vectors:C:/a.bin").method.endswith("word vectors in C:/a.bin")
    for spec in ("glove:a.txt", "laser", "bert:", "tfidf:fi", "", "blend:vectors"):
        with pytest.raises(EncoderUnavailable, match="an encoder is tfidf, vectors:FILE"):
            load_encoder(spec)

    monkeypatch.chdir(tmp_path)
    Path("finbert").mkdir()
    assert Spec.parse("finbert").kind == "bert"
    Path("finbert/modules.json").touch()
    assert Spec.parse("finbert") == Spec("sbert", "finbert")


def test_the_encoders_that_need_no_torch_do_not_load_it(tmp_path):
    spec = f"blend:vectors:{encoder_files.word_vectors(tmp_path, 0)}"
    script = (
        "import sys; from ml.encoders import *;"
        "fit_to(load_encoder(sys.argv[1]), ['a cat'], 'none').encode(['a']);"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, spec], check=True)
