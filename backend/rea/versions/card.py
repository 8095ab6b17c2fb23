"""A version's data card, in Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping

from rea.datasets.choices import ExportOptions
from rea.statistics.charts import Bar
from rea.terms import Authorship
from rea.text import counted
from rea.versions.tables import Version

_AUTHORSHIPS = frozendict(
    {
        Authorship.WRITTEN: "Made by a person",
        Authorship.CORRECTED: "Corrected by a person",
        Authorship.ACCEPTED: "Drafted, then accepted unchanged by a person",
        Authorship.IMPORTED: "Imported, and taken at their word",
    }
)


def card(version: Version, options: ExportOptions | None = None) -> str:
    """With `options`, it also says what one export of the version holds."""
    sections = {
        f"# {_plain(version.title)}, {_plain(version.name)}": _introduction(version),
        "## Contents": _contents(version),
        "## How it was made": _making(version),
        "## Quality": _quality(version),
        "## Conditions": _conditions(version),
        "## These files": _files(options) if options else (),
    }
    return "\n".join(
        "\n\n".join([title, *paragraphs]) + "\n"
        for title, parts in sections.items()
        if (paragraphs := [*parts])
    )


def _introduction(version: Version) -> Iterator[str]:
    yield "Aerial images with boxes, and sentences that each pick out their own boxes and no others."
    yield from map(_plain, filter(None, version.description.splitlines()))
    facts = {
        "By": version.creator,
        "Licence": version.licence,
        "Address": version.url,
        "Frozen on": f"{version.created_at:%Y-%m-%d}",
        "Manifest (SHA-256)": version.checksum,
    }
    yield "\n".join(f"- {name}: {_plain(value)}" for name, value in facts.items() if value)
    if version.purged:
        yield f"Removed for good since it was frozen: {counted(version.purged, 'image')}."


def _contents(version: Version) -> Iterator[str]:
    splits, charts = version.contents.splits, version.contents.charts
    totals = {
        "Flights": [one.flights for one in splits.values()],
        "Images": [one.images for one in splits.values()],
        "Pairs": [one.pairs for one in splits.values()],
        "Boxes": [sum(one.regions.values()) for one in splits.values()],
    }
    by_category = {
        bar.label: [one.regions.get(bar.label, 0) for one in splits.values()]
        for bar in charts.category
        if bar.count
    }
    for heading, rows in (("", totals), ("Category", by_category)):
        yield _table([heading, *splits, "All"], {name: [*row, sum(row)] for name, row in rows.items()})
    if others := charts.images - version.contents.complete_images:
        yield f"Not complete, so that an object without a box is not background: {counted(others, 'image')}."
    else:
        yield "Every image is complete: each object of these categories has a box."
    if charts.mean_words:
        yield f"A sentence has {charts.mean_words:.1f} words on average, of {charts.vocabulary:,} in all."


def _making(version: Version) -> Iterator[str]:
    yield "With REA-Engine, in which models draft and people referee. It holds accepted work only."
    boxes, pairs = version.contents.regions_by_authorship, version.contents.pairs_by_authorship
    rows = {label: [boxes.get(kind, 0), pairs.get(kind, 0)] for kind, label in _AUTHORSHIPS.items()}
    yield _table(["", "Boxes", "Pairs"], rows)


def _quality(version: Version) -> Iterator[str]:
    if error := version.error_rate:
        yield (
            f"A second referee judged a random sample of {counted(error.of, 'accepted pair')}, and found "
            f"{error.count:,} wrong: an error rate of {error.rate:.1%} "
            f"(95% interval {error.low:.1%} to {error.high:.1%})."
        )
    else:
        yield "The error rate has not been measured."
    if version.flagged_left_out:
        yield f"Left out because a check doubted them: {counted(version.flagged_left_out, 'accepted pair')}."
    leaks = counted(version.contents.leaks, "image")
    yield f"A flight lies whole in one split. Near-identical to an image of another split: {leaks}."


def _conditions(version: Version) -> Iterator[str]:
    def listed(bars: Iterable[Bar]) -> str:
        return ", ".join(f"{_plain(bar.label)} ({bar.count:,})" for bar in bars)

    charts = version.contents.charts
    bars = {
        "Altitude in metres": charts.altitude,
        "Camera angle": charts.view,
        "Light": charts.light,
        "Weather": charts.weather,
        "Scene": charts.scene,
    }
    yield "Numbers of images. From camera tags and a model's guesses, unless a referee corrected them."
    yield "\n".join(f"- {name}: {listed(some)}" for name, some in bars.items())


def _files(options: ExportOptions) -> Iterator[str]:
    limits = {
        f"Only these splits: {', '.join(sorted({*options.splits}))}.": options.splits,
        f"Only work of these origins: {', '.join(sorted({*options.origins}))}.": options.origins,
        "Only images on which every object has a box.": options.needs_complete,
        f"Images are cut into tiles of {options.tile} pixels.": options.tile,
    }
    stated = [sentence for sentence, applies in limits.items() if applies]
    yield " ".join([f"The labels are in the `{options.format}` format.", *stated])
    if stated:
        yield "The counts above are those of the whole version."
    if options.originals:
        yield "The images are the originals, and may hold positions and camera serial numbers."
    elif options.has_pixels:
        yield "The images are upright and 8-bit, and hold no camera tags."
    else:
        yield "The images are not included."
    yield "`sha256sum --check SHA256SUMS` checks every file. `croissant.json` describes them for programs."


def _table(head: Iterable[str], rows: Mapping[str, Iterable[int]]) -> str:
    first, *others = head
    lines = [[first, *others], ["---", *["---:"] * len(others)]]
    lines += [[_plain(name), *(f"{number:,}" for number in row)] for name, row in rows.items()]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _plain(text: str) -> str:
    """Users' text stays text wherever the card is rendered."""
    return re.sub(r"[\\`*_\[\]<>|#&~$]|^[-+=]", r"\\\g<0>", text)
