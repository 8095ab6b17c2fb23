"""A plain accept rechecks only part of its sheet."""

from random import Random
from uuid import UUID

import pytest
from sqlalchemy import select

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, PairEntry, Region
from rea.drafts import regions, sentences
from rea.drafts.proposal import Proposal, ProposedRegion
from rea.geometry.box import Box
from rea.language.meaning import Colour
from rea.language.scene import Grade, WeakDetection
from rea.terms import Status
from tests.conftest import one_stack
from tests.support.referee import box, change


def crowd(random, kinds, count):
    for _ in range(count):
        box = Box(random.uniform(30, 770), random.uniform(30, 470), 48, 28).rounded()
        colours = dict.fromkeys(Colour, Grade.CLEARLY_FALSE) | {random.choice([*Colour]): Grade.CLEARLY_TRUE}
        guesses = random.sample(kinds, random.choice([0, 0, 1]))
        yield ProposedRegion(random.choice(kinds), box, 0.9, "model", guesses, colours=colours)


def derived(session, sheet):
    tables = [table.__table__ for table in (Region, Expression, PairEntry)]
    rows = [session.execute(select(table).order_by(table.c.id)).all() for table in tables]
    counts = "open_regions", "accepted_regions", "open_pairs", "accepted_pairs", "flagged_pairs"
    return rows, [getattr(sheet.image, name) for name in (*counts, "most_confident", "least_confident")]


@one_stack
@pytest.mark.parametrize("seed", range(3))
def test_a_whole_recheck_finds_nothing_that_the_accepts_left_out(installation, ana, image, car, truck, seed):
    random = Random(seed)
    with installation.db.write() as session:
        sheet = Sheet.load(session, image["id"], lock=True)
        found = [*crowd(random, [car, truck], 14)]
        regions.store(sheet, Proposal(found[:10]))
        sentences.store(sheet, sentences.plan(sheet))
        # These come after the sentences, and so put some in doubt until their boxes are judged.
        sheet.image.weak = [
            WeakDetection(one.box.bounds, frozenset({car, truck}), 0.6, ()) for one in found[:5]
        ]
        recheck(sheet)
    start = ana.sheet(image)
    assert any(pair["flag"] for pair in start.expressions)
    assert not all(pair["flag"] for pair in start.expressions)

    for row in random.sample(start.regions + start.expressions, 14):
        ana.edit(image, change(ana.sheet(image)[row], status="accepted"))
        with installation.db.write() as session:
            sheet = Sheet.load(session, image["id"], lock=True)
            before = derived(session, sheet)
            recheck(sheet)
            assert derived(session, sheet) == before


def test_rows_that_were_kept_open_give_way_to_what_another_process_wrote(installation, ana, image):
    first, second, *_ = ana.sheet(image).expressions
    ana.edit(image, change(first, status="accepted"))
    with installation.db.write() as session:
        sheet = Sheet.load(session, image["id"], lock=True)
        sheet.expressions[UUID(second["id"])].status = Status.REJECTED
        recheck(sheet)

    assert ana.send(image, change(second, status="accepted")).status_code == 409
    assert [row["status"] for row in ana.sheet(image).expressions[:2]] == ["accepted", "rejected"]


@one_stack
def test_a_refused_edit_leaves_nothing_in_the_rows_that_are_kept_open(ana, image):
    start = ana.sheet(image)
    outside = change(start.regions[0], box=box(-500, -500))

    assert ana.send(image, change(start.expressions[0], status="accepted"), outside).status_code == 422
    assert vars(ana.sheet(image)) == vars(start)
