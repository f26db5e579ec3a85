"""An encoder's revision, from whatever decides its vectors."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


def revision_of(*parts: str | bytes | NDArray[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(part.encode(errors="replace") if isinstance(part, str) else part)
        digest.update(b"\0")
    return digest.hexdigest()[:16]
