"""Loading the cross-encoder once per process. Importing this loads no neural library."""

import threading
from functools import cache

from ml.encoders.devices import GpuUnusable
from ml.entailment.base import CrossEncoder, CrossEncoderUnavailable

DEFAULT_CROSS_ENCODER = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"

_loading = threading.Lock()


def load_cross_encoder(name: str = DEFAULT_CROSS_ENCODER) -> CrossEncoder:
    """The named cross-encoder, or a folder's copy. After "exact:", it runs at full precision."""
    with _loading:
        return _load_once(name, None)


def held_out_cross_encoder(question: str, name: str = DEFAULT_CROSS_ENCODER) -> CrossEncoder:
    """The cross-encoder, less the part of its adapter that was trained on this question, if any."""
    from ml.entailment.adapter import shipped_adapter

    with _loading:
        return _load_once(name, shipped_adapter().part_with(question))


@cache
def _load_once(name: str, without: int | None) -> CrossEncoder:
    from ml.entailment.adapter import shipped_adapter
    from ml.entailment.deberta import Deberta
    from ml.entailment.weights import Weights

    source = name.removeprefix("exact:")
    try:
        return Deberta(Weights(source), shipped_adapter().without(without), exact=source != name)
    except MemoryError:
        raise
    except GpuUnusable as error:
        raise CrossEncoderUnavailable(str(error)) from error
    except Exception as error:  # A damaged file can raise nearly anything.
        raise CrossEncoderUnavailable(
            f"The entailment model “{source}” could not be loaded. Check that this machine has "
            f"a copy or can download one. The loader said: {error}"
        ) from error
