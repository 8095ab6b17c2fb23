"""A round's folder: its snapshot and its weights."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.storage.files import Storage, replacing
from rea.training.manifest import Manifest
from rea.training.schemas import RoundRead
from rea.training.tables import Round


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
        return self.folder / "snapshot.json"

    def read_snapshot(self) -> Manifest:
        return TypeAdapter(Manifest).validate_json(self.snapshot.read_bytes())

    def write_snapshot(self, manifest: Manifest) -> None:
        with replacing(self.snapshot) as partial:
            partial.write_bytes(TypeAdapter(Manifest).dump_json(manifest))

    def pack(self, summary: RoundRead, target: Path) -> None:
        with replacing(target, durable=False) as partial, ZipFile(partial, "w") as archive:
            archive.write(self.weights, self.weights.name)
            archive.write(self.snapshot, self.snapshot.name, ZIP_DEFLATED)
            archive.writestr("round.json", summary.model_dump_json(indent=2), ZIP_DEFLATED)


def clear_abandoned(session: Session, storage: Storage, project_id: int) -> None:
    """Removes the checkpoints of rounds that were cancelled, and have since made way for another."""
    known = {str(key) for key in session.scalars(select(Round.key).where(Round.project_id == project_id))}
    for folder in storage.rounds.glob(f"{project_id}/*"):
        if folder.name not in known:
            shutil.rmtree(folder, ignore_errors=True)
