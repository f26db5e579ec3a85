"""The four networks of the paper's table. Padding never reaches a result."""

import torch
from torch import Tensor, nn

from ml.siamese import CNN_MANHATTAN, HYBRID, LSTM_ATTENTION, LSTM_MANHATTAN, NETWORKS

_UNITS = 50
_FILTERS = 100
_FILTER_WIDTH = 3


class SiameseNetwork(nn.Module):
    """One encoder for every text, and a comparison of each answer with its other inputs."""

    def __init__(self, name: str, width: int) -> None:
        if name not in NETWORKS:
            raise ValueError(f"“{name}” is none of the networks: {', '.join(NETWORKS)}")
        super().__init__()
        self.exemplars = 2 if name == HYBRID else 0
        self.convolution = self.attention = None
        if name == CNN_MANHATTAN:
            self.convolution = nn.Conv1d(width, _FILTERS, _FILTER_WIDTH, padding="same")
        self.lstm = _Lstm(
            _FILTERS if self.convolution else width, both_ways=name in (CNN_MANHATTAN, HYBRID)
        )
        if name in (LSTM_ATTENTION, HYBRID):
            self.attention = _Attention(self.lstm.width)
        self.comparison = (
            _Manhattan()
            if name in (LSTM_MANHATTAN, CNN_MANHATTAN)
            else _FullyConnected(self.lstm.width, pairs=1 + self.exemplars)
        )

    def encode(self, words: Tensor, lengths: Tensor) -> Tensor:
        """From texts × words × width, padded at the end, to a row per text."""
        is_word = torch.arange(words.shape[1], device=words.device) < lengths[:, None]
        if self.convolution:
            # Then a filter finds zeros past the last word, whether or not there is padding.
            words = words * is_word[..., None]
            words = self.convolution(words.transpose(1, 2)).relu().transpose(1, 2)
        states, last = self.lstm(words, lengths)
        return self.attention(states, is_word) if self.attention else last

    def forward(self, encoded: Tensor) -> Tensor:
        """From cases × (answer, reference, exemplars) × width to the logit of "correct"."""
        return self.comparison(encoded[:, :1], encoded[:, 1:])


class _Lstm(nn.Module):
    """The backward pass reads each text reversed within its own length, so padding comes last.

    Packed sequences would do the same, but miss torch's fused LSTM on the CPU.
    """

    def __init__(self, width: int, both_ways: bool) -> None:
        super().__init__()
        self.onward = nn.LSTM(width, _UNITS, batch_first=True)
        self.backward = nn.LSTM(width, _UNITS, batch_first=True) if both_ways else None
        self.width = _UNITS * (2 if both_ways else 1)

    def forward(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The state at each word, and the state after the whole text."""
        texts = torch.arange(len(words), device=words.device)
        states = self.onward(words)[0]
        last = states[texts, lengths - 1]
        if self.backward is None:
            return states, last
        places = torch.arange(words.shape[1], device=words.device)
        mirrored = texts[:, None], (lengths[:, None] - 1 - places).clamp(min=0)
        back = self.backward(words[mirrored])[0][mirrored]
        return torch.cat([states, back], dim=2), torch.cat([last, back[:, 0]], dim=1)


class _Attention(nn.Module):
    """e = tanh(W·h + b), weights = softmax(e·u), and the weighted sum of the states h."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width)
        self.context = nn.Linear(width, 1, bias=False)

    def forward(self, states: Tensor, is_word: Tensor) -> Tensor:
        energy = self.context(self.project(states).tanh())
        weights = energy.masked_fill(~is_word[..., None], -torch.inf).softmax(dim=1)
        return (weights * states).sum(dim=1)


class _Manhattan(nn.Module):
    """The logit of exp(−distance)."""

    def forward(self, answer: Tensor, others: Tensor) -> Tensor:
        distance = (answer - others).abs().sum(dim=(1, 2)) + 1e-4
        return -distance - (-(-distance).expm1()).log()


class _FullyConnected(nn.Module):
    """One layer over each pair, and a logistic layer over the results."""

    def __init__(self, width: int, pairs: int) -> None:
        super().__init__()
        self.pair = nn.Linear(4 * width, _UNITS)
        self.logistic = nn.Linear(pairs * _UNITS, 1)

    def forward(self, answer: Tensor, others: Tensor) -> Tensor:
        # From the two vectors alone, one layer can hardly learn whether they are alike.
        likeness = (answer - others).abs(), answer * others
        pairs = torch.cat([answer.expand_as(others), others, *likeness], dim=2)
        return self.logistic(self.pair(pairs).relu().flatten(1))[:, 0]
