"""Loading the cross-encoder once per process. Importing this loads no neural library."""

import threading
from functools import cache

from ml.entailment.base import CrossEncoder, CrossEncoderUnavailable

DEFAULT_CROSS_ENCODER = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"

_loading = threading.Lock()


def load_cross_encoder(name: str = DEFAULT_CROSS_ENCODER) -> CrossEncoder:
    """`name` may be a folder with a copy. After "exact:", it runs at full precision."""
    with _loading:
        return _load_once(name)


@cache
def _load_once(name: str) -> CrossEncoder:
    from ml.entailment.adapter import Adapter
    from ml.entailment.deberta import Deberta
    from ml.entailment.weights import Weights

    source = name.removeprefix("exact:")
    try:
        return Deberta(Weights(source), Adapter.load(), exact=source != name)
    except MemoryError:
        raise
    except Exception as error:  # A damaged file can raise nearly anything.
        raise CrossEncoderUnavailable(
            f"The entailment model “{source}” could not be loaded. Check that this machine has "
            f"a copy or can download one. The loader said: {error}"
        ) from error
