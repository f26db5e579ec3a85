"""LASER's BiLSTM with max pooling, from its own checkpoint files. Importing this loads torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from pickle import UnpicklingError

import numpy as np
import torch
from torch.nn.utils.rnn import PackedSequence, pack_sequence, pad_packed_sequence

from ml.encoders.base import EncoderUnavailable, Vectors, revision_of, unit_rows
from ml.encoders.devices import chosen_device

# LASER fixes these numbers, whatever a checkpoint's dictionary says.
_END, _UNKNOWN = 2, 3
_BATCH_TOKENS = 4000


class LaserEncoder:
    """LASER's BiLSTM, on the GPU if there is one. It has no window, so any text is read whole."""

    def __init__(self, path: str) -> None:
        try:
            self._load(Path(path).expanduser())
        except ImportError as error:
            raise EncoderUnavailable(
                f"LASER needs {error.name}: pip install '.[laser]'."
            ) from error
        except (UnpicklingError, EOFError, LookupError, TypeError) as error:
            raise EncoderUnavailable(
                f"{path} is not a BiLSTM checkpoint of LASER or LASER2, such as laser2.pt."
            ) from error
        except (OSError, RuntimeError, ValueError) as error:
            raise EncoderUnavailable(f"{path} could not be loaded as LASER: {error}.") from error
        self.name = f"laser:{path}"

    def _load(self, path: Path) -> None:
        from ml.encoders.laser_tokens import tokens_beside

        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        # Settings that a checkpoint leaves out have the values that LASER gives them.
        shape = {"embed_dim": 320, "hidden_size": 512, "num_layers": 1, "bidirectional": False}
        shape |= checkpoint["params"]
        self._layers = torch.nn.Module()
        self._layers.embed_tokens = torch.nn.Embedding(shape["num_embeddings"], shape["embed_dim"])
        self._layers.lstm = torch.nn.LSTM(
            shape["embed_dim"],
            shape["hidden_size"],
            shape["num_layers"],
            bidirectional=shape["bidirectional"],
        )
        self._layers.load_state_dict(checkpoint["model"])
        self._width = shape["hidden_size"] * (2 if shape["bidirectional"] else 1)
        self._numbers = dict(checkpoint["dictionary"])
        self._tokens = tokens_beside(path)
        self.revision = revision_of(
            repr(self._numbers),
            *(weights.numpy() for weights in self._layers.state_dict().values()),
            *(file.read_bytes() for file in self._tokens.files),
        )
        self._device = chosen_device()
        self._layers.to(self._device).eval()

    def encode(self, texts: Sequence[str]) -> Vectors:
        numbered = [
            [*(self._numbers.get(token, _UNKNOWN) for token in self._tokens(text)), _END]
            for text in texts
        ]
        pooled = np.zeros((len(texts), self._width), np.float32)
        with torch.inference_mode():
            for rows in _longest_first(numbered):
                tokens = pack_sequence([torch.tensor(numbered[row]) for row in rows])
                embedded = self._layers.embed_tokens(tokens.data.to(self._device))
                states, _ = self._layers.lstm(PackedSequence(embedded, tokens.batch_sizes))
                padded, _ = pad_packed_sequence(states, padding_value=-np.inf)
                pooled[rows] = padded.amax(dim=0).cpu().numpy()
        return unit_rows(pooled)


def _longest_first(texts: list[list[int]]) -> Iterator[list[int]]:
    """The rows in batches."""
    rows = sorted(range(len(texts)), key=lambda row: -len(texts[row]))
    while rows:
        size = max(1, _BATCH_TOKENS // len(texts[rows[0]]))
        yield rows[:size]
        del rows[:size]
