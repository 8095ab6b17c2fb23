"""Blind reading: can a reader who has only the pictures and a sentence find its targets?

`write` draws drafts at random from the installation's projects, and writes a folder of puzzles for the
reader and, apart, the key. The reader puts an `answers.json` beside each puzzle, such as
`{"A": [7], "B": [3, 12], "C": []}`, with 0 for an object that has no number. `score` marks them.
"""

import json
from collections import defaultdict
from pathlib import Path
from random import Random
from string import ascii_uppercase
from uuid import UUID

import typer
from sqlalchemy import select

from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Presence
from rea.images import pixels
from rea.installation import Installation
from rea.terms import Origin
from rea_worker.pipeline import marks
from rea_worker.pipeline.lineup import line_up

app = typer.Typer(help=__doc__)


@app.command()
def write(puzzles: Path, key: Path, count: int = 200, seed: int = 0) -> None:
    random, answers = Random(seed), {}
    with Installation.open() as installation, installation.db.read() as session:
        drafts = select(Expression).where(Expression.origin == Origin.MODEL)
        everything = session.scalars(drafts.where(Expression.presence == Presence.LIVE).order_by("id")).all()
        by_image = defaultdict(list)
        for expression in random.sample(everything, count):
            by_image[expression.image_id].append(expression)
        for place, (image_id, expressions) in enumerate(by_image.items()):
            sheet, folder = Sheet.load(session, image_id), puzzles / f"{place:03}"
            scene, picture = sheet.scene(), pixels.read(installation.storage.original(sheet.image.sha256))
            wanted: set[UUID] = {*expression.target_ids for expression in expressions}
            lineup = line_up(scene, [thing for thing in scene.things if thing.id in wanted], random)
            boxes, numbers = [t.box for t in lineup], {t.id: n for n, t in enumerate(lineup, 1)}
            folder.mkdir(parents=True)
            marks.overview(picture, boxes).save(folder / "overview.png")
            marks.crop_sheet(picture, boxes).save(folder / "crops.png")
            lettered = dict(zip(ascii_uppercase, expressions, strict=False))
            (folder / "sentences.txt").write_text("".join(f"{c}: {e.text}\n" for c, e in lettered.items()))
            answers[folder.name] = {
                letter: [e.text, sorted(numbers[target] for target in e.target_ids), sheet.image.name]
                for letter, e in lettered.items()
            }
    key.write_text(json.dumps(answers))


@app.command()
def score(puzzles: Path, key: Path) -> None:
    marked = []
    for name, sentences in json.loads(key.read_text()).items():
        given = json.loads((puzzles / name / "answers.json").read_text())
        for letter, (text, targets, image) in sentences.items():
            marked.append(sorted(given[letter]) == targets)
            if not marked[-1]:
                print(f"{name} {letter} ({image}): {text}: {given[letter]}, not {targets}")
    print(f"Exactly the targets: {sum(marked)} of {len(marked)}, {sum(marked) / len(marked):.1%}")


if __name__ == "__main__":
    app()
