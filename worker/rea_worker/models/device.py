"""The one place where device and precision are chosen."""

import ctypes
import platform
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import torch


@dataclass(frozen=True)
class Device:
    place: torch.device
    dtype: torch.dtype  # bfloat16 only where the hardware has it: elsewhere it is emulated, slowly.

    @contextmanager
    def inference(self) -> Generator[None]:
        is_mixed = self.dtype != torch.float32
        with torch.inference_mode(), torch.autocast(self.place.type, torch.bfloat16, enabled=is_mixed):
            yield


@cache
def best_device() -> Device:
    if torch.cuda.is_available():
        place, has_bf16 = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    elif torch.backends.mps.is_available():
        place, has_bf16 = "mps", False
    else:
        place, has_bf16 = "cpu", torch.cpu._is_avx512_bf16_supported()
        _keep_freed_memory()
    return Device(torch.device(place), torch.bfloat16 if has_bf16 else torch.float32)


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and faulting it in costs as much as the maths."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, 2**30)
