"""Converted models, kept on disk beside the downloaded ones. Any of them can be deleted.

A file is named by what it was made from, and then by its own digest, which reveals damage.
"""

import hashlib
import logging
import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from huggingface_hub import constants

_UNUSED_SECONDS = 30 * 24 * 3600

logger = logging.getLogger(__name__)


def kept_graph(key: str, convert: Callable[[], bytes]) -> Path | bytes:
    """The file with this key, made if need be. Where none can be written, its content."""
    folder = Path(constants.HF_ASSETS_CACHE, "essaygrade")
    if found := _find(folder, key):
        return found
    graph = convert()
    path = folder / f"{key}-{hashlib.sha256(graph).hexdigest()[:16]}.onnx"
    # Two workers may both convert. Each writes a draft of its own, and moves it into place whole.
    draft = folder / f"{secrets.token_hex(8)}.draft"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _drop_unused(folder)
        draft.write_bytes(graph)
        return draft.replace(path)
    except OSError as error:
        logger.warning("The converted model could not be kept, so starting is slower: %s", error)
        with suppress(OSError):
            draft.unlink()
        return graph


def _find(folder: Path, key: str) -> Path | None:
    with suppress(OSError):
        for path in folder.glob(f"{key}-*.onnx"):
            with suppress(OSError), path.open("rb") as file:
                if path.stem == f"{key}-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}":
                    with suppress(OSError):
                        os.utime(path)
                    return path
    return None


def _drop_unused(folder: Path) -> None:
    """Those of earlier releases, and the drafts of workers that were killed."""
    for path in [*folder.glob("*.onnx"), *folder.glob("*.draft")]:
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                path.unlink()
