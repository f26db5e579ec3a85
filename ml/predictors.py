"""Loading a trained predictor of any kind."""

import zlib
from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open

from ml.short_answers.head import Head, Predictor


class PredictorUnavailable(Exception):
    pass


def load_predictor(path: Path | str, encoder_name: str = "") -> Predictor:
    """Any file that `essaygrade train` wrote. A head must be for the encoder, if one is named."""
    try:
        with safe_open(path, framework="numpy") as stored:
            metadata = stored.metadata() or {}
        predictor = _load(Path(path), metadata)
    except (OSError, SafetensorError, zlib.error, ValueError, KeyError, RuntimeError) as error:
        raise PredictorUnavailable(
            f"The predictor “{path}” could not be loaded. It must be a file that “essaygrade "
            f"train” wrote. The loader said: {error}"
        ) from error
    if isinstance(predictor, Head) and encoder_name not in ("", predictor.encoder_name):
        raise PredictorUnavailable(
            f"The predictor “{path}” was trained under the language model "
            f"“{predictor.encoder_name}”, not “{encoder_name}”. Train it again."
        )
    return predictor


def _load(path: Path, metadata: Mapping[str, str]) -> Predictor:
    # Imported here, since `import ml` needs none of them.
    from ml.siamese import KNN
    from ml.siamese.grader import MODEL_KEY, read_parts
    from ml.siamese.knn import KnnGrader

    if MODEL_KEY not in metadata:
        if "encoder" not in metadata:
            raise ValueError("its metadata names no kind of predictor")
        return Head.load(path)
    lexicon, graded, weights = read_parts(path, metadata)
    if metadata[MODEL_KEY] == KNN:
        return KnnGrader(lexicon, graded)
    from ml.siamese.network_grader import NetworkGrader

    return NetworkGrader(metadata[MODEL_KEY], lexicon, graded, weights)
