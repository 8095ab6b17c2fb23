"""A round's folder: its snapshot and its weights."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.manifests.manifest import Manifest
from rea.storage.files import Storage, replacing
from rea.training.schemas import RoundRead
from rea.training.tables import Round

_SNAPSHOT = "snapshot.jsonl.zst"


@dataclass(frozen=True)
class RoundFiles:
    folder: Path

    @classmethod
    def of(cls, storage: Storage, row: Round) -> RoundFiles:
        return cls(storage.rounds / str(row.project_id) / str(row.key))

    @property
    def weights(self) -> Path:
        """Its header holds the settings. Until the round ends, it is the checkpoint."""
        return self.folder / "model.safetensors"

    @property
    def snapshot(self) -> Path:
        return self.folder / _SNAPSHOT

    def pack(self, summary: RoundRead, target: Path) -> None:
        with replacing(target, durable=False) as partial, ZipFile(partial, "w") as archive:
            archive.write(self.weights, self.weights.name)
            archive.write(self.snapshot, self.snapshot.name)
            archive.writestr("round.json", summary.model_dump_json(indent=2), ZIP_DEFLATED)


def clear_abandoned(session: Session, storage: Storage, project_id: int) -> None:
    """Removes the checkpoints of rounds that were cancelled, and have since made way for another."""
    known = {str(key) for key in session.scalars(select(Round.key).where(Round.project_id == project_id))}
    for folder in storage.rounds.glob(f"{project_id}/*"):
        if folder.name not in known:
            shutil.rmtree(folder, ignore_errors=True)


def drop_images(storage: Storage, project_id: int, image_ids: Collection[int]) -> None:
    """From every snapshot that holds them. What a model has learnt from them stays in its weights."""
    for path in storage.rounds.glob(f"{project_id}/*/{_SNAPSHOT}"):
        Manifest(path).without(image_ids, path)
