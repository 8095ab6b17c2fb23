"""Finds a model's files: in a folder, in the cache, or by downloading them."""

import io
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from rea.errors import Unavailable

# Never `.bin` or `.py`: loading either can run code.
_FILES = ["*.json", "*.safetensors", "*.model", "*.txt"]


def fetch(name: str, *, variable: str, tell: Callable[[str], None]) -> Path:
    """`variable` is the setting that holds `name`. `tell` hears of progress, and may raise to give up."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    try:
        return _cached(name) or _download(name, tell)
    except HFValidationError as error:
        raise Unavailable(f"{variable} is {name}, which is neither a folder nor a model's name.") from error
    except _DownloadFailed as failure:
        raise Unavailable(
            f"Could not download the model {name} ({failure}). Check that huggingface.co can be reached, "
            f"and retry. Or run `hf download {name} --local-dir FOLDER` elsewhere, copy the folder here, "
            f"and set {variable} to it."
        ) from failure


class _DownloadFailed(Exception):
    pass


def _cached(name: str) -> Path | None:
    try:
        folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
    except LocalEntryNotFoundError:
        return None
    return folder if any(folder.glob("*.safetensors")) else None  # Else a download was cut short.


def _download(name: str, tell: Callable[[str], None]) -> Path:
    bars: list[tqdm] = []

    class Meter(tqdm):
        """Counts, and draws nothing."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False, "file": io.StringIO()})  # type: ignore[no-untyped-call]
            if self.unit == "B":
                bars.append(self)

    result: Future[str] = Future()

    def download() -> None:
        try:
            result.set_result(snapshot_download(name, allow_patterns=_FILES, tqdm_class=Meter))
        except Exception as error:  # The hub, its HTTP client and the disk each have their own kinds.
            result.set_exception(_DownloadFailed(str(error).strip().partition("\n")[0][:200].rstrip(".")))

    # A daemon, so that a cancelled job or Ctrl-C need not wait for it.
    thread = threading.Thread(target=download, daemon=True)
    thread.start()
    while thread.is_alive():
        done, total = max(((bar.n, bar.total or 0) for bar in bars), default=(0, 0))
        tell(f"Downloading {name}" + (f": {done / 1e6:.0f} of {total / 1e6:.0f} MB" if total > 1e6 else ""))
        thread.join(1)
    return Path(result.result())
