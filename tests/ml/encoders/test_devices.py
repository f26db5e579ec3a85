"""Choosing the device, on made-up machines."""

import sys
from types import SimpleNamespace

import pytest
import torch
from django.core.management import CommandError, call_command

from ml.encoders import EncoderUnavailable, devices, load_encoder
from ml.encoders.devices import chosen_device, cpu_threads, processor
from tests.support.samples import encoder_files

CARD = {"sys/bus/pci/devices/1/vendor": "0x10de\n", "sys/bus/pci/devices/1/class": "0x030200\n"}
DRIVER = {"dev/nvidia0": ""}
FOR_CUDA, FOR_CPU = ({"torch/version.py": f"cuda = {one!r}"} for one in ("13.0", None))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Give the machine these files, and a driver that is too old."""

    def machine(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)

    def too_old():
        raise RuntimeError("The NVIDIA driver on your system is too old")

    spec = SimpleNamespace(origin=str(tmp_path / "torch/__init__.py"))
    monkeypatch.setattr(devices, "_ROOT", tmp_path)
    monkeypatch.setattr(devices, "find_spec", lambda name: spec)
    monkeypatch.setattr(torch.cuda, "init", too_old)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    chosen_device.cache_clear()
    yield machine
    chosen_device.cache_clear()


@pytest.mark.parametrize("files", [FOR_CUDA, FOR_CPU | DRIVER, FOR_CUDA | CARD])
def test_the_cpu_is_chosen_without_importing_torch(machine, monkeypatch, files):
    machine(files)
    monkeypatch.setitem(sys.modules, "torch", None)
    assert chosen_device() == "cpu"


def test_a_worker_with_an_unusable_gpu_stops_and_says_why(machine, settings):
    machine(FOR_CUDA | DRIVER)
    settings.REDIS_URL = "redis://unused.invalid"
    with pytest.raises(CommandError, match="CUDA_VISIBLE_DEVICES=-1.*too old"):
        call_command("worker", "--only", "model")


def test_a_gpu_worker_tries_the_second_model_before_it_takes_a_job(
    monkeypatch, settings, real_cross_encoder, tmp_path
):
    monkeypatch.setattr(
        "essaygrade.operations.management.commands.worker.chosen_device", lambda: "cuda"
    )
    settings.REDIS_URL, settings.CROSS_ENCODER = "redis://unused.invalid", str(tmp_path)
    with pytest.raises(CommandError, match="entailment model .* could not be loaded"):
        call_command("worker", "--only", "model")


def test_no_model_falls_back_to_the_cpu(machine, tmp_path):
    machine(FOR_CUDA | DRIVER)
    for kind in ("sbert", "exact", "bert"):
        with pytest.raises(EncoderUnavailable, match="too old"):
            load_encoder(f"{kind}:{tmp_path}")


@pytest.mark.parametrize("value", ["", "-1"])
def test_the_cpu_can_be_asked_for(machine, monkeypatch, value):
    machine(FOR_CUDA | DRIVER)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", value)
    assert chosen_device() == "cpu"


def test_a_gpu_that_computes_is_chosen(machine, monkeypatch):
    machine(FOR_CUDA | DRIVER)
    monkeypatch.setattr(torch.cuda, "init", lambda: None)
    monkeypatch.setattr(torch, "ones", lambda *shape, device: torch.zeros(shape))
    assert chosen_device() == "cuda"


def test_apples_gpu_is_not_taken(machine, monkeypatch, tmp_path):
    folder = encoder_files.sentence_transformer(tmp_path / "model", 0)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    for name in (str(folder), f"bert:{folder}"):
        assert load_encoder(name).device == "cpu, float32"


def test_omp_num_threads_limits_the_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert cpu_threads() == 3
    monkeypatch.setenv("OMP_NUM_THREADS", "")
    monkeypatch.setattr("psutil.cpu_count", lambda logical: 8)
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: {0, 1}, raising=False)
    assert cpu_threads() == 2


def test_the_processor_is_named_with_what_decides_its_speed(machine):
    machine({"proc/cpuinfo": "model name\t: Some CPU\nflags\t\t: fpu avx2 avx512_vnni\n"})
    assert processor() == "Some CPU, avx2, avx512_vnni"
