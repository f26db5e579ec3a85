"""The default models without torch. The sentences are model-written."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from ml.encoders import DEFAULT_ENCODER, EncoderUnavailable, load_encoder
from ml.encoders.default import DefaultEncoder, NotTheDefault
from ml.encoders.model_files import model_file
from ml.encoders.transformer import TransformerEncoder
from ml.entailment import DEFAULT_CROSS_ENCODER

TEXTS = [
    "",
    "  Spaces   around, and a\ttab.\n",
    "<s> Suot varastoivat hiiltä. </s><mask> 😀",
    "学生可以在家上课。" * 60,
    "1+2-" * 200,
    "The weather was pleasant and we walked along the river. " * 25 + "Taxes fund roads.",
]


def linked_copy(name, folder):
    published = model_file(name, "model.safetensors").parent
    for file in filter(os.path.isfile, published.rglob("*")):
        link = folder / file.relative_to(published)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file)
    return folder


def replace(path, content):
    path.unlink()
    path.write_text(content)


@pytest.fixture
def copy(tmp_path):
    load_encoder()
    return linked_copy(DEFAULT_ENCODER, tmp_path / "encoder")


def test_it_gives_the_vectors_and_revision_that_sentence_transformers_leads_to(tmp_path):
    through_torch = TransformerEncoder(DEFAULT_ENCODER, on_cpu=True)
    # As the manual has a site with no internet do.
    through_torch._model.save(str(tmp_path), create_model_card=False)
    saved = DefaultEncoder(str(tmp_path))
    assert saved.revision == through_torch.revision == "56bed475c1b4eef6"
    assert np.array_equal(saved.encode(TEXTS), through_torch.encode(TEXTS))
    (tmp_path / "model.safetensors").unlink()


def test_both_models_run_from_folders_with_no_internet_and_no_torch(copy, tmp_path):
    model_file(DEFAULT_CROSS_ENCODER, "tokenizer.json")
    second = linked_copy(DEFAULT_CROSS_ENCODER, tmp_path / "second")
    program = """if True:
        import sys
        from ml.encoders import load_encoder
        from ml.entailment import chances, load_cross_encoder

        vectors = load_encoder(sys.argv[1]).encode(["It rains.", "Sataa.", "I like maths."])
        reading = load_cross_encoder(sys.argv[2]).read([("It rains.", "It is dry.")], tuned=True)
        print((vectors[1:] @ vectors[0]).argmax(), chances(reading).argmax())
        print({"torch", "transformers", "sentence_transformers"} & set(sys.modules))
    """
    env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    env["CUDA_VISIBLE_DEVICES"] = "-1"
    said = subprocess.check_output(
        [sys.executable, "-c", program, copy, second], env=env, text=True
    )
    assert said.splitlines() == ["0 2", "set()"]


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("1_Pooling/config.json", {"pooling_mode_max_tokens": True}),
        ("sentence_bert_config.json", {"max_seq_length": 256}),
        ("sentence_bert_config.json", {"do_lower_case": True}),
        ("config_sentence_transformers.json", {"default_prompt_name": "query"}),
        ("tokenizer_config.json", {"tokenizer_class": "BertTokenizer"}),
    ],
)
def test_a_copy_with_other_settings_is_left_to_sentence_transformers(copy, file, change):
    replace(copy / file, json.dumps(json.loads((copy / file).read_text()) | change))
    with pytest.raises(NotTheDefault):
        DefaultEncoder(str(copy))


def test_a_tuned_copy_is_not_taken_for_the_default(copy):
    tensors = copy / "model.safetensors"
    content = tensors.read_bytes()
    tensors.unlink()
    with tensors.open("wb") as file:
        file.writelines([memoryview(content)[:-4], bytes(4)])
    with pytest.raises(NotTheDefault):
        DefaultEncoder(str(copy))
    tensors.unlink()


def test_damaged_weights_are_explained(copy):
    replace(copy / "model.safetensors", "cut short")
    with pytest.raises(EncoderUnavailable, match="could not be loaded"):
        load_encoder(str(copy))
