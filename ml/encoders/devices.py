"""Where the models run: on CUDA if there is any, and otherwise on the CPU.

Apple's and other GPUs are never taken, since nothing has been measured on them.
"""

import os
import platform
import runpy
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import psutil

from ml.encoders.base import EncoderUnavailable

_ROOT = Path("/")
# A driver's files on Linux, under WSL and on Windows.
_DRIVER_FILES = (
    "dev/nvidia[0-9]*",
    "proc/driver/nvidia/gpus/*",
    "usr/lib/wsl/lib/libcuda.so*",
    "Windows/System32/nvcuda.dll",
)

_devices: dict[str, str] = {}


class GpuUnusable(EncoderUnavailable):
    def __init__(self, reason: object) -> None:
        super().__init__(
            "This machine has an NVIDIA GPU, but the models cannot run on it. Check that its "
            "driver is new enough for this PyTorch, or set CUDA_VISIBLE_DEVICES=-1 to use the "
            f"CPU. The check said: {reason}"
        )


@cache
def chosen_device() -> str:
    """Either "cpu" or "cuda". It imports torch only to try a GPU that ought to work."""
    is_cpu_asked_for = os.environ.get("CUDA_VISIBLE_DEVICES", "0").strip() in ("", "-1")
    if is_cpu_asked_for or not _has_nvidia_driver() or not _is_torch_for_cuda():
        return "cpu"
    # Or torch would compile a few operations with Triton, which needs a C compiler.
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
    try:
        import torch

        # Unlike is_available(), this says what is wrong.
        torch.cuda.init()
        # A card that is too old for this build fails only when it is given work.
        ones = torch.ones(8, 8, device="cuda")
        (ones @ ones).sum().item()
    except Exception as error:
        raise GpuUnusable(error) from error
    return "cuda"


def cpu_threads() -> int:
    """OMP_NUM_THREADS, or else one for each physical core that this process may use."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked):
        return int(asked)
    cores: int = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    return min(cores, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else cores


def lower_priority() -> None:
    """Have this thread, and those that it starts, give way to others. A second call goes lower.

    Only Linux gives each thread a priority of its own, and a sandbox may refuse to change it.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(10)


def processor() -> str:
    """The CPU's name, and those of its features that decide the models' speed."""
    fields = {}
    with suppress(OSError):
        lines = (line.partition(":") for line in (_ROOT / "proc/cpuinfo").read_text().splitlines())
        fields = {name.strip(): value.strip() for name, _, value in lines}
    flags = fields.get("flags", fields.get("Features", "")).split()
    telling = ("avx2", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8", "asimddp", "i8mm")
    name = fields.get("model name") or platform.processor() or platform.machine()
    return ", ".join([name, *(flag for flag in telling if flag in flags)])


def note_device(name: str, device: str) -> str:
    _devices[name] = device
    return device


def loaded_devices() -> list[str]:
    """Each model that this process has loaded, and where it runs."""
    return [f"{name} on {device}" for name, device in list(_devices.items())]


def _has_nvidia_driver() -> bool:
    """A card without one, as in many Linux laptops, is not meant for CUDA."""
    for pattern in _DRIVER_FILES:
        with suppress(OSError):
            if any(_ROOT.glob(pattern)):
                return True
    return False


def _is_torch_for_cuda() -> bool:
    spec = find_spec("torch")
    if spec is None or spec.origin is None:
        return False
    return bool(runpy.run_path(str(Path(spec.origin).with_name("version.py"))).get("cuda"))
