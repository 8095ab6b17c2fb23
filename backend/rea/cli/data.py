import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from rea.errors import Invalid, NotFound
from rea.formats.names import Family, Format
lazy from rea.cli.terminal import checked, checked_name, project_named, showing_progress
lazy from rea.datasets import exporting, importing, outlook
lazy from rea.datasets.choices import ExportOptions
lazy from rea.db.database import require
lazy from rea.drafts import service as drafts
lazy from rea.endpoint import connection, ledger
lazy from rea.installation import Installation
lazy from rea.projects import service as projects
lazy from rea.projects.tables import Project
lazy from rea.team import members
lazy from rea.terms import Status
lazy from rea.training import service as training
lazy from rea.training.tables import Round
lazy from rea.training.variant import ModelKind
lazy from rea.versions import publishing
lazy from rea.versions import service as versions
lazy from rea_worker import drafting, endpoint_jobs, locating
lazy from rea_worker.models.stock import StockModels
lazy from rea_worker.shelf import Shelf

commands = typer.Typer()


@commands.command("import")
def import_(
    project: Annotated[str, typer.Argument(help="Created if it is missing.")],
    path: Annotated[Path, typer.Argument(exists=True, help="A folder, a zip, an image or a label file.")],
    format_: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Read only this. By default, it is found."),
    ] = None,
    images: Annotated[Path | None, typer.Option(exists=True, help="Where the labels' images are.")] = None,
    status: Annotated[
        Literal["accepted", "proposed"], typer.Option(help="What labels come in as.")
    ] = "accepted",
    renames: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="OLD=NEW", help="Rename a category. With no new name, leave it out."),
    ] = None,
    every: Annotated[
        float, typer.Option(min=0.01, help="Seconds between the frames taken from a video.")
    ] = 2,
) -> None:
    """Import images and labels. A running server then drafts them."""
    options = importing.Options(
        images_from=images,
        status=Status(status),
        format=format_,
        categories=dict(map(_renaming, renames or ())),
        every_seconds=every,
    )
    with Installation.open() as installation, showing_progress(installation.db) as task:
        project_id = _project(installation, project)
        report = importing.import_path(task, installation.storage, project_id, path, options)
    print(report, *report.notes, sep="\n")
    _finish(report.problems)


@commands.command()
def export(
    project: str,
    out: Annotated[Path, typer.Option(help="A file, or a folder for many; a zip if it ends in .zip.")],
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.COCO,
    family: Annotated[
        Family | None, typer.Option(case_sensitive=False, help="The model that a qwen export is for.")
    ] = None,
    include_proposed: Annotated[
        bool, typer.Option("--include-proposed", help="Add drafts, and all images.")
    ] = False,
    complete_only: Annotated[
        bool, typer.Option("--complete-only", help="Only images marked complete.")
    ] = False,
    with_images: Annotated[
        bool, typer.Option("--with-images", help="Add the pixels, without camera tags.")
    ] = False,
    originals: Annotated[
        bool, typer.Option("--originals", help="Add the images as they came, with their position.")
    ] = False,
    split: Annotated[str, typer.Option(metavar="A,B", help="Only these of train, val and test.")] = "",
    origin: Annotated[
        str, typer.Option(metavar="A,B", help="Only these of written, corrected, accepted and imported.")
    ] = "",
    tile: Annotated[
        int | None, typer.Option(help="Cut the images into tiles of so many pixels a side.")
    ] = None,
    overlap: Annotated[float, typer.Option(help="Of tiles, as a share of their side.")] = 0.2,
    version: Annotated[
        str | None, typer.Option(help="Write this frozen version, with its data card.")
    ] = None,
) -> None:
    """Write a project's accepted work."""
    if format_ == Format.QWEN and family is None and sys.stdin.isatty():
        family = typer.prompt(f"Model family ({', '.join(Family)})")
    options = checked(
        ExportOptions,
        format=format_,
        family=family,
        tile=tile,
        overlap=overlap,
        include_proposed=include_proposed,
        complete_only=complete_only,
        with_images=with_images,
        originals=originals,
        splits=_words(split.lower()),
        origins=_words(origin.lower()),
    )
    with Installation.open() as installation:
        db, project_id = installation.db, project_named(installation, project)
        with db.read() as session:
            version_id = None if version is None else versions.named(session, project_id, version).id
            ahead = outlook.of_project(session, require(session, Project, project_id), options)
        for warning in ahead.warnings:
            print(warning)
        with showing_progress(db) as task:
            storage, report = installation.storage, task.report
            if version_id:
                summary = publishing.export(db, storage, project_id, version_id, out, options, report)
            else:
                summary = exporting.export(db, storage, project_id, out, options, report=report)
    print(f"Wrote {out}: {summary}")


@commands.command()
def run(
    images: Annotated[Path, typer.Argument(exists=True, help="A folder, a zip or an image.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The COCO file to write.")],
    project: Annotated[
        str | None, typer.Option(help="Where to keep the work. By default, one for this folder.")
    ] = None,
    categories: Annotated[str, typer.Option(metavar="A,B,C", help="Added to the project's own.")] = "",
    model: Annotated[
        Literal["stock", "generator", "ars-detr"] | None,
        typer.Option(case_sensitive=False, help="The newest of this kind. By default, the one in use."),
    ] = None,
) -> None:
    """Draft boxes and sentences for images, without a browser."""
    names = [checked_name(name, "category") for name in _words(categories)]
    # The same command finds its earlier work, and another folder called `images` does not.
    signature = hashlib.sha256(repr((images.resolve(), sorted(names))).encode()).hexdigest()[:8]
    with Installation.open() as installation, showing_progress(installation.db) as task:
        project_id = _project(installation, project or f"{images.resolve().name[:80]} {signature}", names)
        stock = StockModels(installation.settings)
        stock.tell = task.report
        shelf = Shelf(installation, stock)
        models = shelf.of(_round(installation, project_id, model))
        options = importing.Options(labels=False, draft=False)
        report = importing.import_path(task, installation.storage, project_id, images, options)
        image_ids = {image.id for image in report.images.values()}
        _tell_cost(installation, project_id, len(image_ids))
        failures = drafting.draft_images(task, installation.storage, models, sorted(image_ids))
        failures += endpoint_jobs.enrich_images(installation, models, task, project_id, sorted(image_ids))
        with installation.db.read() as session:
            scs = training.in_use(session, project_id, ModelKind.SCS)
        for image_id in sorted(image_ids) if scs else ():
            locating.ground(task, installation.storage, shelf, scs, image_id)
        everything = ExportOptions(include_proposed=True)
        summary = exporting.export(
            installation.db, installation.storage, project_id, out, everything, image_ids=image_ids
        )
    print(f"Wrote {out}: {summary}")
    _finish([*report.problems, *failures])


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _renaming(text: str) -> tuple[str, str | None]:
    old, sign, new = text.partition("=")
    if not sign:
        raise Invalid(f"--map takes OLD=NEW, but got {text}.")
    return checked_name(old, "category"), checked_name(new, "category") if new.strip() else None


def _project(installation: Installation, name: str, categories: Sequence[str] = ()) -> int:
    """A new one starts with no categories but these: it takes its labels' own, or else the aerial ones."""
    name = checked_name(name, "project")
    with installation.db.write() as session:
        found = projects.find(session, name) or projects.create(session, name)
        members.adopt(session)
        project = require(session, Project, found.id, lock=True)
        with drafts.following_changes(session, project):
            projects.ensure_categories(session, project, categories)
        return project.id


def _round(installation: Installation, project_id: int, model: str | None) -> Round | None:
    with installation.db.read() as session:
        if model is None:
            return training.in_use(session, project_id)
        if model == "stock":
            return None
        if found := training.newest(session, project_id, ModelKind(model)):
            return found
    raise NotFound(f"This project has no {model} yet. Name one with --project, and run `rea train` on it.")


def _tell_cost(installation: Installation, project_id: int, images: int) -> None:
    with installation.db.read() as session:
        if endpoint := connection.current(session, installation.settings):
            tokens = images * ledger.tokens_per_image(session, project_id)
            print(
                f"Images go to {endpoint.base_url}: about {tokens:,} tokens, less what is cached.",
                file=sys.stderr,
            )


def _finish(problems: Sequence[object]) -> None:
    for problem in problems:
        print(problem, file=sys.stderr)
    if problems:
        raise typer.Exit(1)
