"""The two models for the GPU's tests: as published, or of the same shapes with random weights."""

import hashlib
from itertools import product
from unittest.mock import patch

import torch
from huggingface_hub import try_to_load_from_cache
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from tokenizers import Tokenizer, pre_tokenizers, processors
from tokenizers.models import WordLevel
from transformers import (
    BertConfig,
    BertModel,
    DebertaV2Config,
    DebertaV2ForSequenceClassification,
    PreTrainedTokenizerFast,
)

from ml.encoders import DEFAULT_ENCODER
from ml.encoders.model_files import model_file
from ml.entailment import DEFAULT_CROSS_ENCODER, weights

NO_GPU = (
    "There is no CUDA here, or this PyTorch is built without it. "
    "The GPU's code runs on the CPU, so the GPU is unmeasured."
)
RANDOM = "These models are randomly initialised, with the shapes of the published ones."

# What `essaygrade fetchmodel` leaves, whichever device it finds.
_FILES = {
    DEFAULT_ENCODER: ("modules.json", "config.json", "1_Pooling/config.json"),
    DEFAULT_CROSS_ENCODER: (),
}
_SHAPE = {"num_hidden_layers": 12, "num_attention_heads": 12}

# Model-written, and joined into 1,296 distinct sentences of many lengths.
_PARTS = (
    ("Prices", "Most students", "The cars in our town", "Bogs", "Small shops", "Online classes"),
    ("rise", "never change", "do more harm than good", "store carbon", "save time", "fail"),
    ("in summer", "when goods are scarce", "at home", "if nobody pays", "every day", "slowly"),
    (
        ".",
        ", I think.",
        ", and so the air gets worse.",
        ", although my teacher says that the opposite is true.",
        ", because the axis of the Earth is tilted and the sunlight is more direct.",
        ", which is why the council should ask the people who live there before it decides.",
    ),
)
_SENTENCES = [" ".join(start) + end for *start, end in product(*_PARTS)]


def sentences(count):
    return [_SENTENCES[number * 233 % len(_SENTENCES)] for number in range(count)]


def pairs(count):
    return list(zip(sentences(count), sentences(count + 7)[7:], strict=True))


def are_downloaded():
    return all(
        isinstance(try_to_load_from_cache(name, file), str)
        for name, own in _FILES.items()
        for file in (*own, "model.safetensors", "tokenizer.json")
    )


def published_models(folder):
    """The folders of the downloaded models. Given their names, the libraries would ask the hub."""
    first, second = (model_file(name, "model.safetensors").parent for name in _FILES)
    # The product fetches none of the second's settings, which plain `CrossEncoder` needs.
    _deberta().save_pretrained(whole := folder / "cross-encoder")
    (whole / "model.safetensors").symlink_to(second / "model.safetensors")
    PreTrainedTokenizerFast(
        tokenizer_file=str(second / "tokenizer.json"), pad_token="[PAD]", model_max_length=512
    ).save_pretrained(whole)
    return str(first), str(whole)


def weights_of(name):
    """The product takes only the published weights, so it is told that these are they."""
    with model_file(name, "model.safetensors").open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    with patch.object(weights, "_DIGEST", digest):
        return weights.Weights(name)


def random_models(folder):
    """The folders of an encoder and a cross-encoder. They take 1 GB."""
    torch.manual_seed(0)
    first, second = str(folder / "encoder"), str(folder / "cross-encoder")
    bert = BertConfig(vocab_size=250_037, hidden_size=384, intermediate_size=1536, **_SHAPE)
    BertModel(bert).save_pretrained(first)
    _tokenizer(128).save_pretrained(first)
    modules = [Transformer(first), Pooling(384, "mean")]
    # Only its settings: the weights are in place, and open.
    with patch.object(BertModel, "save_pretrained"):
        SentenceTransformer(modules=modules, device="cpu").save(first, create_model_card=False)

    DebertaV2ForSequenceClassification(_deberta()).half().save_pretrained(second)
    _tokenizer(512).save_pretrained(second)
    return first, second


def _deberta():
    return DebertaV2Config(
        architectures=[DebertaV2ForSequenceClassification.__name__],
        vocab_size=251_000,
        hidden_size=768,
        intermediate_size=3072,
        pooler_hidden_size=768,
        num_labels=3,
        relative_attention=True,
        position_buckets=256,
        position_biased_input=False,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        **_SHAPE,
    )


def _tokenizer(most_tokens):
    cutter = pre_tokenizers.Whitespace()
    found = {word for text in _SENTENCES for word, _ in cutter.pre_tokenize_str(text)}
    words = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", *sorted(found)]
    tokenizer = Tokenizer(WordLevel({word: place for place, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = cutter
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", "[CLS] $A [SEP] $B [SEP]", [("[CLS]", 1), ("[SEP]", 2)]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=most_tokens
    )
