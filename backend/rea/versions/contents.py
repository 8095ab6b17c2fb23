"""Counts what a manifest holds."""

from collections import Counter, defaultdict

from rea.formats.output import size_of
from rea.manifests.manifest import Entry, Manifest
from rea.statistics.charts import charts
from rea.statistics.tally import Object, Picture, tally
from rea.terms import Authorship, Split
from rea.versions.schemas import Contents, SplitCounts
from rea.versions.splits import leaking


def count(manifest: Manifest) -> Contents:
    """Of the images that an export would hold: those that have accepted work, or are complete."""
    categories = manifest.head.categories
    ids = {category.name: key for key, category in categories.items()}
    targets = {category.name for category in categories.values() if not category.is_landmark}
    total, images, pairs, complete, turned = Counter[str](), Counter[Split](), Counter[Split](), 0, 0
    flights, objects = defaultdict[Split, set[str | None]](set), defaultdict[Split, Counter[str]](Counter)
    pairs_by, regions_by, looks = Counter[Authorship](), Counter[Authorship](), list[tuple[str, Split]]()
    for entry in manifest:
        record, split = entry.record, entry.record.split or Split.TRAIN
        is_complete = bool(targets) and targets.issubset(record.complete)
        if not (record.regions or record.expressions or is_complete):
            continue
        regions = [region for region in record.regions if not region.is_ignore]
        total.update(tally(_picture(entry, ids)))
        images[split] += 1
        pairs[split] += len(record.expressions)
        complete += is_complete
        turned += sum(region.box.angle != 0 for region in regions)
        flights[split].add(record.flight)
        objects[split].update(region.category for region in regions)
        pairs_by.update(one.authorship for one in record.expressions if one.authorship)
        regions_by.update(one.authorship for one in regions if one.authorship)
        if entry.fingerprint:
            looks.append((entry.fingerprint, split))
    return Contents(
        splits={
            split: SplitCounts(
                flights=len(flights[split]),
                images=images[split],
                pairs=pairs[split],
                regions={name: objects[split][name] for name in ids if objects[split][name]},
            )
            for split in Split
        },
        complete_images=complete,
        turned_boxes=turned,
        leaks=len(leaking([look for look, _ in looks], [split for _, split in looks])),
        pairs_by_authorship=pairs_by,
        regions_by_authorship=regions_by,
        charts=charts(total, {key: name for name, key in ids.items()}),
    )


def _picture(entry: Entry, category_ids: dict[str, int]) -> Picture:
    record = entry.record
    described = {*expression.targets for expression in record.expressions}
    objects = [
        Object(category_ids[region.category], region.box, place in described)
        for place, region in enumerate(record.regions)
        if not region.is_ignore
    ]
    sentences = [expression.text for expression in record.expressions]
    return Picture(*size_of(record), entry.altitude, entry.conditions, objects, sentences)
