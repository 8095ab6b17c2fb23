"""Finds a pretrained model's files: in a folder, in the cache, or by downloading them.

A model that is in the cache is used as it is, with no request to the hub.
"""

import io
import logging
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Never, Self

from huggingface_hub import HfApi, constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]
from tqdm import tqdm
lazy from transformers.utils import logging as transformers_logging

from rea.config import Settings
from rea.errors import ReaError, Unavailable

type Tell = Callable[[str], None]  # Hears of progress, and may raise to give up.

# Never `.bin` or `.py`: loading either can run code.
_SUFFIXES, _CONFIG = (".json", ".safetensors", ".model", ".txt"), "config.json"
# What is read beside the weights, by setting. Other programs share the cache, and fetch only what they read.
_READS = frozendict(
    detector=(_CONFIG, "*processor_config.json"),
    segmenter=(_CONFIG,),
    namer=(_CONFIG, "*processor_config.json", "tokenizer_config.json"),
    backbone=(),
    text_encoder=("tokenizer.json",),
    full_text_encoder=(_CONFIG, "tokenizer.json"),
)
_PATIENCE = 15  # Seconds. By itself, the hub's client waits for ever on a network that drops packets.


@dataclass(frozen=True)
class Pretrained:
    name: str  # On the hub, or a path.
    setting: str  # The one that names it.

    @classmethod
    def all(cls, settings: Settings) -> list[Self]:
        return [cls(getattr(settings, setting), setting) for setting in _READS]

    @property
    def variable(self) -> str:
        return f"REA_{self.setting.upper()}"

    def local(self) -> Path | None:
        """None if it has yet to be downloaded."""
        if (path := Path(self.name).expanduser()).exists():
            return path
        try:
            validate_repo_id(self.name)
        except HFValidationError as error:
            raise Unavailable(
                f"{self.variable} is {self.name}, which is neither a path nor a model's name."
            ) from error
        config = try_to_load_from_cache(self.name, _CONFIG)
        return folder if isinstance(config, str) and not self.lacks(folder := Path(config).parent) else None

    def lacks(self, folder: Path) -> list[str]:
        return [files for files in ("*.safetensors", *_READS[self.setting]) if not any(folder.glob(files))]

    def fetch(self, tell: Tell) -> Path:
        return self.local() or self._download(tell)

    @contextmanager
    def loading(self, tell: Tell) -> Generator[Path]:
        """Gives its folder. Whatever fails inside the block is put down to the files."""
        folder = self.fetch(tell)
        tell(f"Loading {self.name}")
        # Else it draws progress bars, and lists the heads of a checkpoint that are not wanted.
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        try:
            yield folder
        except Exception as error:  # safetensors and tokenizers raise nothing narrower.
            raise self.broken(folder, error) from error

    def broken(self, folder: Path, cause: object) -> Unavailable:
        is_cached = not Path(self.name).expanduser().exists()
        advice = f" To download it again, run `hf cache rm model/{self.name}` and `rea fetch`." * is_cached
        return Unavailable(
            f"The model in {folder}, which {self.variable} names, does not load: {_gist(cause)}.{advice}"
        )

    def _download(self, tell: Tell) -> Path:
        logging.getLogger("huggingface_hub").handlers.clear()  # Its warnings reach our log too.
        # A huge value, which people set to mean "never", overflows the HTTP client's timer.
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 3600)
        bars: list[tqdm[Never]] = []

        class Meter(tqdm):  # type: ignore[type-arg]
            """Counts, and draws nothing."""

            def __init__(self, *args: Any, **options: Any) -> None:
                options.update(disable=False, file=io.StringIO())
                super().__init__(*args, **options)
                bars.append(self)

        result: Future[Path] = Future()

        def download() -> None:
            try:
                # File by file, as `transformers` does: not every mirror can list a snapshot.
                paths = [hf_hub_download(self.name, file, tqdm_class=Meter) for file in self._files()]
                result.set_result(Path(paths[-1]).parent)
            except Exception as error:  # The hub, its HTTP client and the disk each have their own kinds.
                result.set_exception(error if isinstance(error, ReaError) else self._not_downloaded(error))

        # A daemon, so that a cancelled job or Ctrl-C need not wait for it.
        thread = threading.Thread(target=download, daemon=True)
        thread.start()
        while thread.is_alive():
            done, total = max(((bar.n, bar.total or 0) for bar in bars), default=(0, 0))
            share = f": {done / 1e6:.0f} of {total / 1e6:.0f} MB" if total > 1e6 else ""
            tell(f"Downloading {self.name}{share}")
            thread.join(1)
        return result.result()

    def _files(self) -> list[str]:
        """The configuration comes last, so that it marks a download that ended."""
        listed = [file.rfilename for file in HfApi().model_info(self.name, timeout=_PATIENCE).siblings or ()]
        files = [file for file in listed if file.endswith(_SUFFIXES) and "/" not in file]
        if not any(file.endswith(".safetensors") for file in files):
            raise Unavailable(
                f"{self.name} has no safetensors weights, and other kinds can run code. "
                f"Set {self.variable} to another model."
            )
        return sorted(files, key=_CONFIG.__eq__)

    def _not_downloaded(self, error: Exception) -> Unavailable:
        if isinstance(error, RepositoryNotFoundError):
            return Unavailable(
                f"{self.variable} is {self.name}, which is no folder here and no public model on the hub. "
                "Correct it, or set HF_TOKEN to a token that may read it."
            )
        return Unavailable(
            f"Could not download the model {self.name} ({_gist(error)}). Check that {constants.ENDPOINT} can "
            f"be reached, and retry. Or run `rea fetch` on another machine, and copy its cache of models to "
            f"{constants.HF_HUB_CACHE}; or set {self.variable} to a folder that holds the model."
        )


def _gist(cause: object) -> str:
    return str(cause).strip().partition("\n")[0][:300].rstrip(".")
