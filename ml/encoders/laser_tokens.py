"""LASER's two tokenisations: Moses and fastBPE for the first release, SentencePiece for LASER2."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from sacremoses import MosesPunctNormalizer, MosesTokenizer
from sentencepiece import SentencePieceProcessor

from ml.text.languages import detect_language

_END = "</w>"
_CONTINUED = "@@"


class BpeTokens:
    """A BPE tokenizer from NAME.fcodes, the merges in order, and NAME.fvocab, the pieces."""

    def __init__(self, codes: Path) -> None:
        self.files = [codes, codes.with_suffix(".fvocab")]
        merges = [(left, right) for left, right, _ in _fields(codes)]
        self._ranks = {pair: rank for rank, pair in enumerate(merges)}
        self._halves = {left + right: (left, right) for left, right in merges}
        self._allowed = {piece for piece, _ in _fields(self.files[1])}

    def __call__(self, text: str) -> list[str]:
        # Text by text, so that a vector does not depend on what else is being encoded.
        language = detect_language([text])
        line = _tokenizer(language).tokenize(
            _normalised(text, language), escape=False, return_str=True
        )
        return [
            piece
            for word in line.lower().split()
            for merged in self._merged(word)
            for piece in self._within_vocabulary(merged)
        ]

    def _merged(self, word: str) -> list[str]:
        pieces = [*word[:-1], word[-1] + _END]
        while possible := [pair for pair in pairwise(pieces) if pair in self._ranks]:
            first = min(possible, key=self._ranks.__getitem__)
            before, pieces = pieces, []
            for piece in before:
                if pieces and (pieces[-1], piece) == first:
                    pieces[-1] += piece
                else:
                    pieces.append(piece)
        return pieces

    def _within_vocabulary(self, piece: str) -> Iterator[str]:
        """The piece as LASER spells it, with merges undone until its parts are allowed."""
        spelt = piece.removesuffix(_END) if piece.endswith(_END) else piece + _CONTINUED
        if spelt in self._allowed or piece not in self._halves:
            yield spelt
        else:
            for half in self._halves[piece]:
                yield from self._within_vocabulary(half)


class SentencePieceTokens:
    def __init__(self, model: Path) -> None:
        self.files = [model]
        self._pieces = SentencePieceProcessor(model_file=str(model))

    def __call__(self, text: str) -> list[str]:
        # LASER2 normalises every language's punctuation as English.
        return list(self._pieces.encode(_normalised(text, "en").lower(), out_type=str))


def tokens_beside(checkpoint: Path) -> BpeTokens | SentencePieceTokens:
    """The tokenizer whose files lie beside a checkpoint.

    By LASER's names, laser2.pt has laser2.spm, and bilstm.93langs.DATE.pt has 93langs.fcodes.
    """
    if (model := checkpoint.with_suffix(".spm")).exists():
        return SentencePieceTokens(model)
    for name in (checkpoint.stem, *checkpoint.stem.split(".")):
        if (codes := checkpoint.with_name(f"{name}.fcodes")).exists():
            return BpeTokens(codes)
    raise ValueError("it needs its .fcodes and .fvocab files, or its .spm file, beside it")


def _fields(path: Path) -> list[list[str]]:
    # Only these two characters separate: a piece can be any other kind of white space.
    return [line.split(" ") for line in path.read_text("utf-8").split("\n") if line]


def _normalised(text: str, language: str) -> str:
    printing = "".join(" " if unicodedata.category(one)[0] == "C" else one for one in text)
    return str(_normaliser(language).normalize(printing))


@cache
def _normaliser(language: str) -> Any:
    normaliser = MosesPunctNormalizer(language, perl_parity=True)
    # LASER was trained with Moses 4.0, which makes double quotes of these too.
    normaliser.substitutions = [
        (pattern, '"' if pattern in ("‘", "‚") else replacement)
        for pattern, replacement in normaliser.substitutions
    ]
    return normaliser


_tokenizer = cache(MosesTokenizer)
