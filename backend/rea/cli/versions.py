import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer
lazy from rich.console import Console
lazy from rich.table import Table
lazy from sqlalchemy import select

from rea.errors import Invalid, NotFound
lazy from rea.cli.terminal import checked, checked_name, project_named, showing_progress
lazy from rea.db.trash import including_deleted
lazy from rea.images.tables import Image
lazy from rea.installation import Installation
lazy from rea.terms import Split
lazy from rea.text import counted, fold
lazy from rea.versions import purge as purging
lazy from rea.versions import service, splits
lazy from rea.versions.card import card
lazy from rea.versions.schemas import Results, Shares, VersionCreate
lazy from rea_worker import evaluating

commands = typer.Typer()
versions = typer.Typer(
    help="Frozen states of a project's accepted work. `rea export --version` writes one.",
    no_args_is_help=True,
)
commands.add_typer(versions, name="version")

Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@commands.command()
def split(
    project: str,
    val: Annotated[float, typer.Option(help="A percentage.")] = 10,
    test: Annotated[float, typer.Option(help="A percentage.")] = 10,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the result, and change nothing.")] = False,
) -> None:
    """Deal a project's flights into train, val and test. Those of one place stay together."""
    shares = checked(Shares, val=val, test=test)
    with Installation.open() as installation:
        db, project_id = installation.db, project_named(installation, project)
        with db.read() as session:
            dealing = splits.plan(session, project_id, shares)
        if not dry_run:
            with db.write() as session:
                splits.apply(session, project_id, dealing)
        with db.read() as session:
            leaks = splits.leaks(session, project_id)
    plan = dealing.plan
    rows = [(name, s.flights, s.images, sum(s.regions.values()), s.pairs) for name, s in plan.splits.items()]
    _print_table(["Split", "Flights", "Images", "Boxes", "Pairs"], rows)
    print(
        f"{'Would move' if dry_run else 'Moved'} {counted(plan.flights_moved, 'flight')}.",
        *plan.notes,
        sep="\n",
    )
    if leaks.total:
        print(f"Near-identical across the splits as they now are: {counted(leaks.total, 'image')}.")
    for leak in leaks.leaks:
        print(f"  {leak.image.name} ({leak.image.split}) and {leak.twin.name} ({leak.twin.split})")


@versions.command()
def create(
    project: str,
    name: str,
    licence: Annotated[
        str, typer.Option("--licence", "--license", help="An SPDX id, an address, or a few words.")
    ] = "All rights reserved",
    description: Annotated[str, typer.Option(help="For its data card.")] = "",
    creator: Annotated[str | None, typer.Option(help="The people or the body to credit.")] = None,
    url: Annotated[str | None, typer.Option(help="Where it will be published.")] = None,
) -> None:
    """Freeze the accepted work."""
    form = checked(
        VersionCreate, name=name, licence=licence, description=description, creator=creator, url=url
    )
    with Installation.open() as installation, showing_progress(installation.db) as task:
        version = service.freeze(task, installation.storage, project_named(installation, project), form)
    contents = version.contents
    print(f"Froze {service.describe(version)}")
    if not contents.splits[Split.TEST].images:
        print("It has no test images. `rea split` sets flights aside, for the next version.")
    if contents.leaks:
        print(f"Near-identical to an image of another split: {counted(contents.leaks, 'image')}.")


@versions.command("list")
def list_(project: str) -> None:
    """Newest first."""
    with Installation.open() as installation:
        project_id = project_named(installation, project)
        with installation.db.read() as session:
            for version in service.listed(session, project_id):
                print(f"{version.created_at:%Y-%m-%d}  {service.describe(version)}")


@versions.command()
def show(project: str, name: str) -> None:
    """Print its data card."""
    with Installation.open() as installation:
        project_id = project_named(installation, project)
        with installation.db.read() as session:
            print(card(service.named(session, project_id, name)), end="")


@versions.command()
def delete(project: str, name: str, yes: Yes = False) -> None:
    """Delete it for good. The project's own work stays."""
    with Installation.open() as installation:
        db, project_id = installation.db, project_named(installation, project)
        with db.read() as session:
            version = service.named(session, project_id, name)
        if not yes:
            typer.confirm(f"Delete {version.name} for good?", abort=True)
        with db.write() as session:
            service.delete(service.find(session, project_id, version.id))
        purging.purge_due(db, installation.storage)
    print(f"Deleted {version.name}.")


@commands.command()
def evaluate(
    project: str,
    version: str,
    predictions: Annotated[
        Path, typer.Argument(exists=True, help="COCO results, JSON lines, or a folder of DOTA's Task1 files.")
    ],
    split: Annotated[Literal["train", "val", "test"], typer.Option(case_sensitive=False)] = "test",
    threshold: Annotated[
        float, typer.Option(help="The least score that counts for precision, recall and F1.")
    ] = 0.5,
    model: Annotated[
        str | None, typer.Option(help="Its name on the version's page. By default, the file's.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score an outside model's boxes, or its answers to sentences, against a version."""
    if not 0 <= threshold <= 1:
        raise Invalid("--threshold must be from 0 to 1.")
    name = checked_name(model or predictions.resolve().stem[:100], "model")
    with Installation.open() as installation, showing_progress(installation.db) as task:
        project_id = project_named(installation, project)
        with installation.db.read() as session:
            where = project_id, service.named(session, project_id, version).id
        results = evaluating.evaluate(
            task,
            installation.storage,
            *where,
            predictions,
            model=name,
            split=Split(split),
            threshold=threshold,
        )
    if as_json:
        print(results.model_dump_json())
    else:
        _print_results(results)


@commands.command()
def purge(
    project: str,
    images: Annotated[list[str], typer.Argument(help="Their paths, as the gallery and exports show them.")],
    yes: Yes = False,
) -> None:
    """Remove images for good, with all that is on them, from versions too."""
    with Installation.open() as installation:
        db, project_id = installation.db, project_named(installation, project)
        with db.read() as session, including_deleted(session):
            named = select(Image.export_key, Image.id).where(Image.export_key.in_(map(fold, images)))
            found = dict(session.execute(named.where(Image.project_id == project_id)).all())
        if missing := [name for name in images if fold(name) not in found]:
            raise NotFound(f"This project has no image {missing[0]}. Nothing was purged.")
        if not yes:
            typer.confirm(f"Purge {counted(len(found), 'image')}? This cannot be undone", abort=True)
        with db.write() as session:
            purging.request(session, project_id, list(found.values()))
        if not purging.purge_due(db, installation.storage):
            sys.exit(
                "An import, export or backup is under way. A server ends the purge later, or run this again."
            )
    print(f"Purged {counted(len(found), 'image')}. Backups made earlier still hold them.")


def _print_results(results: Results) -> None:
    if boxes := results.detecting:
        kind = "Turned" if boxes.is_oriented else "Upright"
        print(
            f"{kind} boxes on {counted(boxes.images, 'complete image')}. "
            f"P, R and F1 count those with a score of {boxes.threshold} or more."
        )
        rows = [tuple(row.model_dump().values()) for row in (*boxes.categories, boxes.overall)]
        _print_table(["Category", "Objects", "P", "R", "F1", "AP50", "DOTA AP50", "DOTA AP75"], rows)
    if located := results.locating:
        head = ["Sentences", *(f"P@{iou}" for iou in located.precision_at), "mP"]
        _print_table(head, [(located.sentences, *located.precision_at.values(), located.mean_precision)])
    for note in results.notes:
        print(note)


def _print_table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = Table(*head, box=None, pad_edge=False)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*(format(cell, {float: ".3f", int: ","}.get(type(cell), "")) for cell in row))
    Console(markup=False, emoji=False).print(table)
