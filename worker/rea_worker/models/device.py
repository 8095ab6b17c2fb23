"""The one place where device and precision are chosen."""

import ctypes
import gc
import platform
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor, nn

from rea.language.colour import Pixels


@dataclass(frozen=True)
class Device:
    place: torch.device
    dtype: torch.dtype  # bfloat16 only where the hardware has it: elsewhere it is emulated, slowly.

    def hold[Module: nn.Module](self, module: Module) -> Module:
        return module.to(self.place, memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]

    def pictures(self, batch: Pixels) -> Tensor:  # (B, H, W, 3) -> (B, 3, H, W), channels last in memory
        return torch.from_numpy(batch.copy()).to(self.place).permute(0, 3, 1, 2).float()

    def mixed_precision(self) -> torch.autocast:
        return torch.autocast(self.place.type, torch.bfloat16, enabled=self.dtype != torch.float32)

    @contextmanager
    def inference(self) -> Generator[None]:
        with torch.inference_mode(), self.mixed_precision():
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


def release_memory() -> None:
    """After training, whose worker then idles for a day."""
    gc.collect()
    torch.cuda.empty_cache()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and faulting it in costs as much as the maths."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, 2**30)
