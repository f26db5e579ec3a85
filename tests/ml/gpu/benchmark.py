"""Times both stages as a GPU worker runs them, beside sentence-transformers' plain calls."""

import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from ml.encoders.devices import chosen_device, processor
from ml.encoders.transformer import TransformerEncoder
from ml.entailment.adapter import shipped_adapter
from ml.entailment.deberta import Deberta
from tests.ml.gpu import models


def compare(title, items, plain, ours):
    theirs, mine = (_seconds(work, items) for work in (plain, ours))
    print(f"{title}: plain {theirs:.2f} s, essaygrade {mine:.2f} s, {theirs / mine:.2f} times")


def _seconds(work, items):
    """The better of two runs, since the first chooses kernels. Both sides wait for their result."""
    times = []
    for _ in range(2):
        started = time.perf_counter()
        work(items)
        times.append(time.perf_counter() - started)
    return min(times)


def measure(first, second, device):
    texts = models.sentences(1296 if device == "cuda" else 32)
    encoder = TransformerEncoder(first, gpu=device)
    plain = SentenceTransformer(first, device=device)
    compare(f"{len(texts)} sentences ({encoder.device})", texts, plain.encode, encoder.encode)

    pairs = models.pairs(1296 if device == "cuda" else 8)
    reader = Deberta(models.weights_of(second), shipped_adapter(), gpu=device)
    plain = CrossEncoder(second, device=device, model_kwargs={"dtype": torch.float32})
    compare(f"{len(pairs)} pairs in one call ({reader.device})", pairs, plain.predict, reader.read)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--random", action="store_true", help="even if the models are downloaded")
    is_random = parser.parse_args().random or not models.are_downloaded()
    device = chosen_device()
    print(torch.cuda.get_device_name() if device == "cuda" else models.NO_GPU)
    print(f"Processor: {processor()}")
    print(models.RANDOM if is_random else "These are the published models.")
    prepare = models.random_models if is_random else models.published_models
    with TemporaryDirectory() as folder:
        measure(*prepare(Path(folder)), device)


if __name__ == "__main__":
    main()
