"""Exports a version, with its card and checksums."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from sqlalchemy import select

from rea.datasets import downloads, exporting, outlook
from rea.datasets.choices import ExportOptions, Summary
from rea.db.database import Database
from rea.db.trash import including_deleted
from rea.errors import Conflict, Invalid
from rea.formats.record import ImageRecord
from rea.images.tables import PURGED, Image
from rea.jobs.runner import Outcome, Run
from rea.storage.files import Storage
from rea.versions import service
from rea.versions.card import card
from rea.versions.croissant import croissant
from rea.versions.tables import Version


def require_frozen(options: ExportOptions) -> None:
    if options.include_proposed:
        raise Invalid("A version holds only accepted work. Export the project to get its drafts.")


def warnings(version: Version, options: ExportOptions) -> list[str]:
    """What the format will drop."""
    contents, names = version.contents, [bar.label for bar in version.contents.charts.category]
    return list(
        outlook.warnings(
            options, names, is_oriented=contents.turned_boxes > 0, has_sentences=contents.charts.pairs > 0
        )
    )


def export(
    db: Database,
    storage: Storage,
    project_id: int,
    version_id: int,
    target: Path,
    options: ExportOptions,
    report: exporting.Progress | None = None,
) -> Summary:
    """The same bytes every time, but for privacy: later redactions and purges reach back into it."""
    require_frozen(options)
    with storage.keeping_files():
        with db.read() as session:
            version = service.find(session, project_id, version_id)
            is_changed = (Image.redactions != []) | (Image.deleted_at == PURGED)
            changes = select(Image.id, Image.redactions, Image.deleted_at).where(
                Image.project_id == project_id
            )
            with including_deleted(session):
                changed = {row.id: row for row in session.execute(changes.where(is_changed))}
        manifest = service.manifest_of(storage, version)

        def records() -> Iterator[ImageRecord]:
            for entry in manifest:
                record, now = entry.record, changed.get(entry.image_id)
                if now and now.deleted_at == PURGED:
                    raise Conflict(
                        f"An image is being purged from {version.name}. Export it again in a moment."
                    )
                if now:
                    record.redactions = list(dict.fromkeys([*record.redactions, *now.redactions]))
                yield record

        return exporting.write(
            *(replace(manifest.dataset(), images=records()), storage, target, options),
            extras=partial(_papers, version, options),
            report=report,
            total=version.contents.charts.images,
        )


def export_job(storage: Storage, run: Run) -> Outcome:
    project_id, version_id = run.job.project_id, run.job.arguments["version_id"]
    options = ExportOptions.model_validate(run.job.arguments["options"])
    with run.db.read() as session:
        version = service.find(session, project_id, version_id)
    name = downloads.file_name(f"{version.title[:30]} {version.name}", options, is_zip=True)
    return downloads.deliver(
        storage,
        run,
        name,
        lambda target: export(run.db, storage, project_id, version_id, target, options, run.report),
    )


def _papers(version: Version, options: ExportOptions, checksums: Mapping[str, str]) -> dict[str, bytes]:
    papers = {
        "README.md": card(version, options).encode(),
        "croissant.json": croissant(version, options, checksums),
    }
    every = {**checksums, **{name: sha256(content).hexdigest() for name, content in papers.items()}}
    return papers | {"SHA256SUMS": "".join(f"{every[name]}  {name}\n" for name in sorted(every)).encode()}
