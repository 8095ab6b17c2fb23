"""The part of `rea doctor` that is about the models: their files, and what they will run on."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from safetensors import SafetensorError, safe_open

from rea.config import Settings
from rea.errors import Unavailable
from rea.health.finding import Finding, Severity
from rea_worker.models.hub import Pretrained
lazy from rea_worker.models.device import best_device


def examine(settings: Settings) -> Iterator[Finding]:
    yield from map(model_finding, Pretrained.all(settings))
    yield _device_finding()


def model_finding(model: Pretrained) -> Finding:
    subject = model.setting.replace("_", " ").capitalize()
    try:
        if (path := model.local()) is None:
            return Finding(
                Severity.NOTE, subject, f"{model.name} downloads on first use, or with `rea fetch`."
            )
        if path.is_dir():
            _check_files(model, path)
    except Unavailable as error:
        return Finding(Severity.FAULT, subject, str(error))
    return Finding(Severity.OK, subject, model.name)


def _check_files(model: Pretrained, folder: Path) -> None:
    if lacking := model.lacks(folder):
        raise model.broken(folder, f"It has no {', '.join(lacking)}")
    for file in folder.glob("*.safetensors"):
        try:
            safe_open(file, "numpy")  # It reads the header, and holds the file's length against it.
        except (SafetensorError, OSError) as error:
            raise model.broken(folder, f"{file.name} is damaged or cut short") from error


def _device_finding() -> Finding:
    place = best_device().place.type
    if place == "cpu" and shutil.which("nvidia-smi"):
        advice = "There is an NVIDIA driver, but torch finds no GPU. Run `nvidia-smi`, and update the driver."
        return Finding(Severity.NOTE, "Device", advice)
    return Finding(
        Severity.OK, "Device", f"Models run on the {'CPU' if place == 'cpu' else f'GPU ({place})'}."
    )
