"""What an export would hold and drop, from the counts that every image keeps. It reads no regions."""

from collections.abc import Iterator, Sequence

from pydantic import Field
from sqlalchemy import ColumnElement, func, select, true
from sqlalchemy.orm import InstrumentedAttribute, Session

from rea.datasets.choices import ExportOptions, Summary
from rea.formats import dota, visdrone
from rea.formats.catalogue import Holds
from rea.formats.names import Format
from rea.images.tables import Flight, Image
from rea.projects.tables import BoxKind, Project
from rea.text import fold

type _Count = ColumnElement[int] | InstrumentedAttribute[int]


class Outlook(Summary):
    """The counts are taken before origins, tiles and the format's own limits, which `warnings` tell of."""

    warnings: list[str] = Field([], description="What the format will drop or change.")


def of_project(session: Session, project: Project, options: ExportOptions) -> Outlook:
    has_text, drafts = Holds.TEXT in options.holds, int(options.include_proposed)
    proposed_pairs = Image.open_pairs - Image.flagged_pairs
    regions, pairs = (
        Image.accepted_regions + Image.open_regions * drafts,
        Image.accepted_pairs + proposed_pairs * drafts,
    )
    has_work = regions + pairs > 0
    in_scope: ColumnElement[bool] = Flight.split.in_(options.splits) if options.splits else true()
    if options.format == Format.GEOJSON:
        in_scope &= Image.georeference.is_not(None)
    if Holds.UNSPOKEN_BOXES not in options.holds:
        in_scope &= pairs > 0
    is_wanted = Image.is_complete.is_(True) if options.needs_complete else Image.is_complete | has_work
    chosen = in_scope & (true() if drafts and not options.needs_complete else is_wanted)

    def total(count: _Count, where: ColumnElement[bool]) -> ColumnElement[int]:
        return func.coalesce(func.sum(count).filter(where), 0)

    columns = {
        "images": func.count().filter(chosen),
        "regions": total(regions, chosen),
        "expressions" if has_text else "expressions_left_out": total(pairs, chosen),
        "incomplete_images": func.count().filter(chosen & ~Image.is_complete),
        "images_left_out": func.count().filter(~chosen),
        "incomplete_images_left_out": func.count().filter(in_scope & has_work & ~chosen),
        "proposed_regions_left_out": total(Image.open_regions * (1 - drafts), true()),
        "proposed_expressions_left_out": total(proposed_pairs * (1 - drafts), true()),
        "flagged_expressions_left_out": total(Image.flagged_pairs, true()),
    }
    query = select(*columns.values()).select_from(Image).join(Flight).where(Image.project_id == project.id)
    outlook = Outlook(**dict(zip(columns, session.execute(query).one(), strict=True)))
    outlook.warnings = list(
        warnings(
            options,
            [category.name for category in project.categories],
            is_oriented=project.box_kind == BoxKind.ORIENTED,
            has_sentences=outlook.expressions + outlook.expressions_left_out > 0,
        )
    )
    return outlook


def warnings(
    options: ExportOptions, categories: Sequence[str], *, is_oriented: bool, has_sentences: bool
) -> Iterator[str]:
    title, holds = options.codec.title, options.holds
    if is_oriented and Holds.ANGLE not in holds:
        yield f"{title} has no angle, so a turned box becomes the upright box around it."
    if has_sentences and Holds.TEXT not in holds:
        yield f"{'A tile' if options.tile else title} holds no text, so sentences are left out."
    elif has_sentences and Holds.ANY_TARGETS not in holds:
        yield f"{title} gives a sentence one target, so those with several or none are left out."
    if Holds.UNSPOKEN_BOXES not in holds:
        yield f"{title} holds only the boxes that sentences are about."
    elif Holds.IGNORE_REGIONS not in holds:
        yield f"{title} has no ignore regions, so a trainer takes any such area for background."
    if options.codec.is_for_detection and options.needs_complete:
        yield (
            "Only complete images are exported, with every category of the project boxed: "
            "a detector takes an unboxed object for background."
        )
    if options.format == Format.GEOJSON:
        yield "Only GeoTIFFs are exported, without the sentences that hold only in a window of a mosaic."
    if options.format == Format.VISDRONE:
        others = [n for n in categories if visdrone.CATEGORIES[visdrone.number_of(n)] != fold(n)]
        if changed := [f"{n} as {visdrone.CATEGORIES[visdrone.number_of(n)]}" for n in others]:
            yield f"VisDrone has its own ten classes, so it writes {_some(changed)}."
    if options.format == Format.DOTA and (changed := [c for n in categories if (c := dota.class_of(n)) != n]):
        yield f"DOTA's class names have no spaces, so it writes {_some(changed)}."
    if options.originals:
        yield "The originals keep their position, serial number and preview, unless they have redactions."


def _some(words: Sequence[str]) -> str:
    return ", ".join(words[:5]) + ", and more" * (len(words) > 5)
