"""Which languages a site offers. The settings import this, so it reads none of them."""

import sys
from collections.abc import Iterable
from pathlib import Path

from django.utils.translation import to_language, to_locale

from essaygrade.core import number_formats

SOURCE_LANGUAGE = "en"


def offer_languages(folders: Iterable[Path]) -> list[tuple[str, str]]:
    """The languages to offer: English, and those with a catalogue of ours.

    Any other would translate only Django's text. Each is also given our number formats.
    """
    compiled = (file for folder in folders for file in folder.glob("*/LC_MESSAGES/django.mo"))
    codes = sorted({to_language(file.parts[-3]) for file in compiled} - {SOURCE_LANGUAGE})
    for code in codes:
        # Django imports FORMAT_MODULE_PATH.<locale>.formats, and a site can add any locale.
        sys.modules[f"{number_formats.__name__}.{to_locale(code)}.formats"] = number_formats
    return [(code, code) for code in (SOURCE_LANGUAGE, *codes)]
