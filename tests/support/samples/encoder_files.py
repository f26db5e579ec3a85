"""Tiny models with random weights, in the real models' file formats."""

import io
import string
import struct

import numpy as np
import sentencepiece
import torch
from transformers import BertConfig, BertModel, BertTokenizer

WORDS = """the a no bogs store carbon taxes fund roads we walked along river suot varastoivat hiiltä
verot rahoittavat teitä cat dog bird horse sleeps runs eats sings""".split()  # noqa: SIM905
LETTERS = string.ascii_lowercase + "äö.,!"


def word_vectors_bytes(vectors, form):
    """As GloVe writes them, or as word2vec does in text or binary."""
    header = f"{len(vectors)} {len(next(iter(vectors.values())))}\n".encode()
    if form == "binary":
        return header + b"".join(
            word.encode() + b" " + struct.pack(f"<{len(row)}f", *row) + b"\n"
            for word, row in vectors.items()
        )
    lines = [" ".join([word, *(f"{x:f}" for x in row)]) for word, row in vectors.items()]
    if form == "glove":
        return "".join(f"{line}\n" for line in lines).encode()
    return header + "".join(f"{line} \n" for line in lines).encode()


def word_vectors(folder, seed):
    random = np.random.default_rng(seed)
    vectors = {word: random.normal(size=16) for word in WORDS}
    (folder / "vectors.bin").write_bytes(word_vectors_bytes(vectors, "binary"))
    return folder / "vectors.bin"


def laser_checkpoint(path, pieces, seed):
    torch.manual_seed(seed)
    names = ["<s>", "<pad>", "</s>", "<unk>", *pieces]
    layers = torch.nn.ModuleDict(
        {
            "embed_tokens": torch.nn.Embedding(len(names), 8, padding_idx=1),
            "lstm": torch.nn.LSTM(8, 12, num_layers=2, bidirectional=True),
        }
    )
    # Larger than a new LSTM's, whose vectors would all be alike.
    weights = {name: 4 * one for name, one in layers.state_dict().items()}
    params = {"num_embeddings": len(names), "padding_idx": 1, "embed_dim": 8, "hidden_size": 12}
    params |= {"num_layers": 2, "bidirectional": True, "left_pad": True, "padding_value": 0.0}
    dictionary = {name: number for number, name in enumerate(names)}
    checkpoint = {"params": params, "model": weights, "dictionary": dictionary}
    # The published files predate torch's zip format.
    torch.save(checkpoint, path, _use_new_zipfile_serialization=False)
    return path


def laser(folder, seed):
    """The merges make "the" and "bogs"; but "bogs" is not in the vocabulary."""
    merges = ["t h", "th e</w>", "b o", "g s</w>", "bo gs</w>"]
    pieces = ["the", "th@@", "bo@@", "gs", *LETTERS, *(f"{letter}@@" for letter in LETTERS)]
    (folder / "tiny.fcodes").write_text("".join(f"{merge} 9\n" for merge in merges), "utf-8")
    (folder / "tiny.fvocab").write_text("".join(f"{piece} 9\n" for piece in pieces), "utf-8")
    return laser_checkpoint(folder / "bilstm.tiny.2018-12-26.pt", pieces, seed)


def laser2(folder, seed):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(WORDS), model_writer=model, vocab_size=32, minloglevel=2
    )
    (folder / "laser2.spm").write_bytes(model.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return laser_checkpoint(folder / "laser2.pt", pieces.id_to_piece(list(range(3, 32))), seed)


def bert(folder, seed):
    """It reads 32 tokens at a time, and has no pooler, like a BERT saved from pre-training."""
    torch.manual_seed(seed)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, "."]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    BertTokenizer(vocabulary, strip_accents=False, model_max_length=32).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=32,
    )
    BertModel(config, add_pooling_layer=False).save_pretrained(folder)
    return folder


def sentence_transformer(folder, seed):
    """It pools by the maximum, not the mean."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    modules = [Transformer(str(bert(folder / "bert", seed))), Pooling(32, "max")]
    SentenceTransformer(modules=modules).save(str(folder), create_model_card=False)
    return folder


def static_model(folder, seed):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    tokenizer = BertTokenizer.from_pretrained(bert(folder / "bert", seed))
    modules = [StaticEmbedding(tokenizer, embedding_dim=16)]
    SentenceTransformer(modules=modules).save(str(folder), create_model_card=False)
    return folder
