"""Taking what identifies a person out of the text that leaves a course for research."""

from annotation.masking.maskers import Masker, OnlyWordsOf
from annotation.masking.replacing import Replacer, plain_lines, split_at_masks
from annotation.masking.strangers import Subjects

__all__ = ["Masker", "OnlyWordsOf", "Replacer", "Subjects", "plain_lines", "split_at_masks"]
