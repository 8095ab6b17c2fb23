"""How often SigLIP's suggested attribute is right: car or van, on VisDrone's own labels of them."""

import argparse
from collections import Counter
from pathlib import Path
from random import Random

from rea.annotations.tables import Look, Region
from rea.config import Settings
from rea.geometry.box import Box
from rea.images import pixels
from rea.language.attributes import Attribute, Placement
from rea.language.nouns import noun_of
from rea.language.vocabulary import Term
from rea_worker.models.stock import StockModels
from rea_worker.pipeline import look
from rea_worker.pipeline.windows import view_of

VALUES = {"4": "car", "5": "van"}
TERM = Term(1, noun_of("vehicle"), attributes=(Attribute("type", ("car", "van"), Placement.INSTEAD),))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="With images/ and annotations/.")
    folder, random = parser.parse_args().folder, Random(0)
    namer, outcomes = StockModels(Settings()).namer, Counter[tuple[str, str | None]]()
    for path in sorted((folder / "images").iterdir()):
        rows = [line.split(",") for line in (folder / "annotations" / f"{path.stem}.txt").read_text().split()]
        random.shuffle(rows)
        boxes = {}  # One of each an image, so that neither answer is the safe one.
        for row in rows:
            x, y, w, h = map(int, row[:4])
            if row[5] in VALUES and w * h >= look.SMALLEST_FOR_ATTRIBUTES**2:
                boxes[VALUES[row[5]]] = Box.from_bounds(x, y, x + w, y + h)
        if len(boxes) == len(VALUES):
            answers = look.attributes(view_of(pixels.read(path)), [*boxes.values()], TERM, namer)
            for (truth, box), chances in zip(boxes.items(), answers, strict=True):
                region = Region(box=box, last_look=Look(box, {}, {}, chances))
                outcomes[truth, region.suggested_attributes.get("type")] += 1
    for (truth, suggested), number in sorted(outcomes.items(), key=str):
        print(f"a {truth}, suggested as {suggested or 'nothing'}: {number}")


if __name__ == "__main__":
    main()
