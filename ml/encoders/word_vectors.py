"""Word vectors from word2vec's and GloVe's own files."""

import gzip
import re
import zlib
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

import numpy as np

from ml.encoders.base import EncoderUnavailable, Vectors

_GZIP_START = b"\x1f\x8b"
_LONGEST_LINE = 1 << 20
# Binary numbers soon have one of these bytes, and text has none.
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SAMPLE_BYTES = 1024
_ENDS_IN_NUMBER = re.compile(r" -?\d[\d.e+-]*$")


@dataclass(frozen=True)
class WordVectors:
    rows: Mapping[str, int]
    """Each word's row of `matrix`, spelt as in the file."""
    matrix: Vectors


def read_word_vectors(path: Path | str, only: Container[str] | None = None) -> WordVectors:
    """Reads word2vec text or binary, or GloVe text, gzipped or not. The content tells which.

    `only` keeps those words alone, which spares the time and memory of the rest.
    """
    rows: dict[str, int] = {}
    numbers = bytearray()
    try:
        with _open(Path(path)) as file:
            width, records = _records(file, only)
            for word, vector in records:
                if word not in rows:
                    rows[word] = len(rows)
                    numbers += vector.data
        matrix = np.frombuffer(numbers, np.float32).reshape(len(rows), width)
        if not np.isfinite(matrix).all():
            raise ValueError("some of its numbers are not finite")
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise EncoderUnavailable(
            f"{path} could not be read as word2vec or GloVe vectors: {error}."
        ) from error
    return WordVectors(rows, matrix)


def _open(path: Path) -> BufferedIOBase:
    with path.open("rb") as file:
        zipped = file.read(2) == _GZIP_START
    return gzip.open(path) if zipped else path.open("rb")


def _records(
    file: BufferedIOBase, only: Container[str] | None
) -> tuple[int, Iterator[tuple[str, Vectors]]]:
    first = file.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    if len(fields) < 2:
        raise ValueError("line 1 is neither a header nor a word with its numbers")
    if len(fields) > 2 or not all(field.isdigit() for field in fields):
        return len(fields) - 1, _text(chain([first], file), len(fields) - 1, None, only)

    count, width = map(int, fields)
    if not count or not width:
        raise ValueError("its header announces no vectors")
    start = file.tell()
    is_binary = _CONTROL.search(file.read(_SAMPLE_BYTES))
    file.seek(start)
    if not is_binary:
        return width, _text(iter(file), width, count, only)
    return width, _binary(file, width, count, only)


def _text(
    lines: Iterator[bytes], width: int, count: int | None, only: Container[str] | None
) -> Iterator[tuple[str, Vectors]]:
    seen = 0
    for number, line in enumerate(lines, 1 if count is None else 2):
        if not (line := line.rstrip()):
            continue
        seen += 1
        # Counted from the right, since GloVe has a few words with spaces in them.
        spelling, *values = line.rsplit(b" ", width)
        word = spelling.decode(errors="replace")
        wanted = only is None or word in only
        try:
            vector = np.array(values if wanted else [], np.float32)
        except ValueError:
            values = []
        if len(values) != width or _ENDS_IN_NUMBER.search(word):
            raise ValueError(f"line {number} is not a word with {width} numbers")
        if wanted:
            yield word, vector
    if count not in (None, seen):
        raise ValueError(f"its header announces {count} words, but it has {seen}")


def _binary(
    file: BufferedIOBase, width: int, count: int, only: Container[str] | None
) -> Iterator[tuple[str, Vectors]]:
    for seen in range(count):
        spelling = b"".join(iter(lambda: file.read(1).strip(b" "), b""))
        values = file.read(4 * width)
        if len(values) < 4 * width:
            raise ValueError(f"its header announces {count} words, but it has {seen}")
        # word2vec ends each vector with a line break, and can cut a word inside a character.
        word = spelling.lstrip(b"\n").decode(errors="replace")
        if only is None or word in only:
            yield word, np.frombuffer(values, "<f4").astype(np.float32)
    if file.read(_SAMPLE_BYTES).strip():
        raise ValueError(f"its header announces {count} words, but it has more")
