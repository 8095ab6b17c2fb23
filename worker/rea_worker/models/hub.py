"""Finds a model's files: in a folder, in the cache, or by downloading them."""

import io
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Never

from huggingface_hub import hf_hub_download, model_info, snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError
from tqdm import tqdm
lazy from transformers.utils import logging as transformers_logging

from rea.errors import Unavailable

# Never `.bin` or `.py`: loading either can run code.
_SUFFIXES, _CONFIG = (".json", ".safetensors", ".model", ".txt"), "config.json"


def fetch(name: str, *, variable: str, tell: Callable[[str], None]) -> Path:
    """`variable` is the setting that holds `name`. `tell` hears of progress, and may raise to give up."""
    if (path := Path(name).expanduser()).exists():
        return path
    try:
        return _cached(name) or _download(name, tell)
    except HFValidationError as error:
        raise Unavailable(f"{variable} is {name}, which is neither a path nor a model's name.") from error
    except _DownloadFailed as failure:
        raise Unavailable(
            f"Could not download the model {name} ({failure}). Check that huggingface.co can be reached, "
            f"and retry. Or run `hf download {name} --local-dir FOLDER` elsewhere, copy the folder here, "
            f"and set {variable} to it."
        ) from failure


def quieten_transformers() -> None:
    """Else it draws progress bars, and lists the heads of a checkpoint that are not wanted."""
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()


class _DownloadFailed(Exception):
    pass


def _cached(name: str) -> Path | None:
    try:
        folder = Path(snapshot_download(name, allow_patterns=_CONFIG, local_files_only=True))
    except LocalEntryNotFoundError:
        return None
    is_whole = (folder / _CONFIG).exists() and any(folder.glob("*.safetensors"))
    return folder if is_whole else None


def _download(name: str, tell: Callable[[str], None]) -> Path:
    bars: list[tqdm[Never]] = []

    class Meter(tqdm):  # type: ignore[type-arg]
        """Counts, and draws nothing."""

        def __init__(self, *args: Any, **options: Any) -> None:
            options.update(disable=False, file=io.StringIO())
            super().__init__(*args, **options)
            bars.append(self)

    result: Future[str] = Future()

    def download() -> None:
        try:
            # File by file, as `transformers` does: not every mirror can list a snapshot.
            files = [f.rfilename for f in model_info(name).siblings or () if f.rfilename.endswith(_SUFFIXES)]
            for file in files:
                if file != _CONFIG:
                    hf_hub_download(name, file, tqdm_class=Meter)
            result.set_result(hf_hub_download(name, _CONFIG, tqdm_class=Meter))  # Last: it marks the end.
        except Exception as error:  # The hub, its HTTP client and the disk each have their own kinds.
            result.set_exception(_DownloadFailed(str(error).strip().partition("\n")[0][:200].rstrip(".")))

    # A daemon, so that a cancelled job or Ctrl-C need not wait for it.
    thread = threading.Thread(target=download, daemon=True)
    thread.start()
    while thread.is_alive():
        done, total = max(((bar.n, bar.total or 0) for bar in bars), default=(0, 0))
        tell(f"Downloading {name}" + (f": {done / 1e6:.0f} of {total / 1e6:.0f} MB" if total > 1e6 else ""))
        thread.join(1)
    return Path(result.result()).parent
