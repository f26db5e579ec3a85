"""The default encoder on a CPU, straight from its files and without torch."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ml.encoders.base import Vectors
from ml.encoders.devices import cpu_threads, note_device
from ml.encoders.windows import mean_of_windows, windows_of

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_WEIGHTS = "56bed475c1b4eef6"

_WIDTH, _HEADS, _LAYERS, _EPSILON, _MOST_TOKENS = 384, 12, 12, 1e-12, 128
_SETTINGS = (
    "modules.json",
    "config.json",
    "1_Pooling/config.json",
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "tokenizer_config.json",
)
_LAYER_PARTS = (
    *(f"attention.self.{part}" for part in ("query", "key", "value")),
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
)
# In torch's order, so that their digest is the revision that a GPU worker finds.
_PARAMETERS = [
    *(f"embeddings.{table}_embeddings.weight" for table in ("word", "position", "token_type")),
    *(
        f"{module}.{kind}"
        for module in (
            "embeddings.LayerNorm",
            *(f"encoder.layer.{layer}.{part}" for layer in range(_LAYERS) for part in _LAYER_PARTS),
            "pooler.dense",
        )
        for kind in ("weight", "bias")
    ),
]


class NotTheDefault(Exception):
    """It is another model, or a copy with other settings, so sentence-transformers must read it."""


class DefaultEncoder:
    """The default model or a folder's copy, in 8-bit integers. Threads can share it."""

    def __init__(self, name: str) -> None:
        if name != DEFAULT_ENCODER and not Path(name).is_dir():
            raise NotTheDefault
        # Imported here so that a process which only reads stored vectors loads no runtime.
        from ml.encoders.model_files import MappedTensors, model_file, plain_tokenizer
        from ml.encoders.quantised import QuantisedBert

        files = [
            model_file(name, one) for one in (*_SETTINGS, "tokenizer.json", "model.safetensors")
        ]
        *settings, tokenizer, tensors = files
        if not all(map(Path.is_file, files)) or not _is_as_published(*map(_read, settings)):
            raise NotTheDefault
        weights = MappedTensors(tensors)
        if not set(_PARAMETERS) <= set(weights) or weights.digest(_PARAMETERS) != DEFAULT_WEIGHTS:
            raise NotTheDefault
        self.name, self.revision = name, DEFAULT_WEIGHTS
        self._tokenizer = plain_tokenizer(tokenizer)
        self._bert = QuantisedBert(weights, _HEADS, _EPSILON, self.revision)
        self.device = note_device(name, "cpu, int8")

    def encode(self, texts: Sequence[str]) -> Vectors:
        return mean_of_windows(texts, _WIDTH, self._windows, self._encode)

    def _windows(self, texts: Sequence[str]) -> list[list[str]]:
        tokens = self._tokenizer.encode_batch(list(texts), add_special_tokens=False)
        return [
            windows_of(text, one.offsets, _MOST_TOKENS)
            for text, one in zip(texts, tokens, strict=True)
        ]

    def _encode(self, windows: list[str]) -> Vectors:
        ids = (one.ids for one in self._tokenizer.encode_batch_fast(windows))
        # A window that is still too long keeps its closing token.
        cut = [[*one[:-1][: _MOST_TOKENS - 1], one[-1]] for one in ids]
        return self._bert.encode(cut, cpu_threads())


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _is_as_published(
    modules: Any, bert: Any, pooling: Any, whole: Any, reader: Any, tokenizer: Any
) -> bool:
    """Whether the settings are the published ones, in their first form or as saved today."""
    steps = [(module["type"].rpartition(".")[2], module["path"]) for module in modules]
    modes = [
        value if key == "pooling_mode" else key
        for key, value in pooling.items()
        if key.startswith("pooling_mode") and value
    ]
    return (
        steps == [("Transformer", ""), ("Pooling", "1_Pooling")]
        and modes in (["mean"], ["pooling_mode_mean_tokens"])
        and (bert.get("num_attention_heads"), bert.get("layer_norm_eps")) == (_HEADS, _EPSILON)
        and not whole.get("default_prompt_name")
        and not whole.get("truncate_dim")
        and not reader.get("do_lower_case")
        and reader.get("max_seq_length", tokenizer.get("model_max_length")) == _MOST_TOKENS
        # The other classes rebuild the tokenizer instead of taking its file as it is.
        and tokenizer.get("tokenizer_class") in ("PreTrainedTokenizerFast", "TokenizersBackend")
        and tokenizer.get("truncation_side", "right") == "right"
    )
