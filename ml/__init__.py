"""The models behind essaygrade, as a plain library. See docs/researchers/library.md."""

from ml.arguments.model import ArgumentModel
from ml.short_answers.model import ShortAnswerModel
from ml.text.sentences import split_sentences

__all__ = ["ArgumentModel", "ShortAnswerModel", "split_sentences"]
