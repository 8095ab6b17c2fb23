"""An image with its regions and expressions: the unit that is loaded, locked and checked."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Self
from uuid import UUID

from sqlalchemy import ColumnDefault, Select, bindparam, select
from sqlalchemy.orm import Session, undefer
from sqlalchemy.orm.attributes import instance_state

from rea.annotations.schemas import ExpressionRead, RegionRead, SheetRead
from rea.annotations.tables import Annotation, Expression, Presence, Region
from rea.errors import NotFound
from rea.geometry.overlap import SAME_OBJECT, overlaps
from rea.images.schemas import ImageRead
from rea.images.tables import Image
from rea.language.attributes import qualities_of
from rea.language.scene import RIVAL_SCORE, Scene, Thing
from rea.language.vocabulary import Vocabulary
from rea.language.windows import windows_of
from rea.projects.policy import Policy, policy_of
from rea.terms import Status


@dataclass
class Sheet:
    session: Session
    image: Image
    policy: Policy
    regions: dict[UUID, Region]  # All but replaced drafts, oldest first.
    expressions: dict[UUID, Expression]

    @classmethod
    def load(cls, session: Session, image_id: int, *, lock: bool = False, outlines: bool = False) -> Self:
        """Every writer takes the lock, which makes check-then-write atomic on PostgreSQL."""
        return cls.of(session, image_of(session, image_id, lock=lock), outlines=outlines)

    @classmethod
    def of(cls, session: Session, image: Image, *, outlines: bool = False) -> Self:
        def rows[Row: Annotation](table: type[Row]) -> dict[UUID, Row]:
            found = session.scalars(_rows(table, outlines=outlines), {"image_id": image.id})
            return {row.id: row for row in found.all()}

        return cls(session, image, policy_of(session, image.project_id), rows(Region), rows(Expression))

    def flush(self) -> None:
        rows = *self.regions.values(), *self.expressions.values()
        self.session.add_all([row for row in rows if instance_state(row).modified])
        self.session.flush()

    def add(self, row: Region | Expression) -> None:
        # Column defaults would come only with a flush, and the checks read these rows before that.
        for column in row.__table__.columns:
            if isinstance(column.default, ColumnDefault) and getattr(row, column.key) is None:
                default = column.default.arg
                setattr(row, column.key, default(None) if callable(default) else default)
        row.image_id = self.image.id
        self.session.add(row)
        if isinstance(row, Region):
            self.regions[row.id] = row
        else:
            self.expressions[row.id] = row

    @property
    def vocabulary(self) -> Vocabulary:
        return self.policy.vocabulary

    @property
    def is_written(self) -> bool:
        """Its split's sentences are people's own, and none is drafted."""
        return self.image.flight.split in self.policy.written_splits

    @property
    def standing_regions(self) -> list[Region]:
        return [region for region in self.regions.values() if region.stands]

    @property
    def standing_expressions(self) -> list[Expression]:
        return [expression for expression in self.expressions.values() if expression.stands]

    @property
    def complete(self) -> frozenset[int]:
        """The categories that are marked complete, and have no draft waiting for a verdict."""
        undecided = {
            region.category_id for region in self.standing_regions if region.status == Status.PROPOSED
        }
        return frozenset(self.image.complete_category_ids) - undecided

    def targets_of(self, expression: Expression) -> list[Region]:
        """Those that stand."""
        found = (self.regions.get(target_id) for target_id in expression.target_ids)
        return [region for region in found if region and region.stands and not region.is_ignore]

    def keeper_of(self, region_id: UUID) -> UUID:
        """The region that this one was merged into, through any number of merges; else itself."""
        while (region := self.regions.get(region_id)) and region.merged_into:
            region_id = region.merged_into
        return region_id

    def settle(self) -> None:
        """Follows merged categories, and shelves what is to be shelved or takes it down again."""
        vocabulary, shown = self.vocabulary, {True: Presence.LIVE, False: Presence.SHELVED}
        for region in self.regions.values():
            if region.category_id in vocabulary.former:
                region.category_id = vocabulary.current(region.category_id)
            due = shown[region.category_id in vocabulary.terms]
            if region.presence != due and region.presence in shown.values():
                region.presence = due
        for expression in self.expressions.values():
            if expression.is_draft and expression.presence in shown.values():
                expression.presence = shown[len(self.targets_of(expression)) == len(expression.target_ids)]

    def replaceable_regions(self) -> list[Region]:
        """Draft regions on which no person's sentence or merge leans."""
        spoken = (expression for expression in self.expressions.values() if not expression.is_draft)
        needed = {*[*expression.target_ids, *expression.landmark_ids] for expression in spoken}
        needed |= {region.merged_into for region in self.regions.values() if region.merged_into}
        return [region for region in self.standing_regions if region.is_draft and region.id not in needed]

    def replace(self, rows: Iterable[Annotation]) -> None:
        """Sets drafts aside, and with them the draft sentences that are about them."""
        gone = set()
        for row in rows:
            row.presence = Presence.REPLACED
            gone.add(row.id)
        for expression in self.standing_expressions:
            if expression.is_draft and not gone.isdisjoint(
                [*expression.target_ids, *expression.landmark_ids]
            ):
                expression.presence = Presence.REPLACED

    def replace_drafts_under(self, regions: Iterable[Region]) -> None:
        """A draft of an object that now has a better region would be a duplicate."""
        better = [region for region in regions if not region.is_ignore]
        drafts = self.replaceable_regions()
        pairs = overlaps([draft.box for draft in drafts], [region.box for region in better], SAME_OBJECT)
        self.replace(
            drafts[i]
            for i, j, _ in pairs
            if drafts[i] is not better[j]
            and self.vocabulary.confusable(drafts[i].category_id, better[j].category_id)
        )

    def scene(self) -> Scene:
        complete = self.complete
        weak = self._weak_things(complete)
        return Scene(
            self.image.width,
            self.image.height,
            [
                *map(self._thing, self.standing_regions),
                *(thing for thing in weak if thing.score >= RIVAL_SCORE),
            ],
            self.image.patches or (),
            self.image.is_top_down,
            faint=[thing for thing in weak if thing.score < RIVAL_SCORE],
            complete=complete,
        )

    def read(self) -> SheetRead:
        live = (region for region in self.regions.values() if region.presence == Presence.LIVE)
        regions = [RegionRead.model_validate(region) for region in live]
        return SheetRead(
            image=ImageRead.model_validate(self.image),
            windows=windows_of(self.image.width, self.image.height),
            regions=regions,
            expressions=self.read_expressions(),
        )

    def read_expressions(self) -> list[ExpressionRead]:
        live = (row for row in self.expressions.values() if row.presence == Presence.LIVE)
        return [ExpressionRead.model_validate(expression) for expression in live]

    def _thing(self, region: Region) -> Thing:
        if region.is_ignore:
            return Thing(region.id, region.box, is_area=True)
        term = self.vocabulary.terms[region.category_id]
        resembles, score = self.vocabulary.look_alikes(region.category_id), 1.0
        if region.status == Status.PROPOSED:
            resembles, score = resembles | self._current(region.runners_up), region.score or score
        return Thing(
            region.id,
            region.box,
            region.category_id,
            resembles,
            region.colours or {},
            score=score,
            qualities=qualities_of(term.attributes, region.attributes),
            is_landmark=term.is_landmark and region.status == Status.ACCEPTED,
        )

    def _current(self, category_ids: Iterable[int]) -> frozenset[int]:
        return frozenset(
            key for key in map(self.vocabulary.current, category_ids) if key in self.vocabulary.terms
        )

    def _weak_things(self, complete: frozenset[int]) -> list[Thing]:
        """A weak detection stops being a rival once a person has said what is, or is not, there."""
        kinds = cache(self._current)
        weak = [
            found._replace(category_ids=kinds(found.category_ids)).thing
            for found in self.image.weak
            if not kinds(found.category_ids) <= complete
        ]
        judged = [
            region
            for region in self.regions.values()
            if region.presence == Presence.LIVE and region.status != Status.PROPOSED and not region.is_ignore
        ]
        pairs = overlaps([thing.box for thing in weak], [region.box for region in judged], SAME_OBJECT)
        settled = {i for i, j, _ in pairs if judged[j].category_id in weak[i].resembles}
        return [thing for i, thing in enumerate(weak) if i not in settled]


def image_of(session: Session, image_id: int, *, lock: bool = False) -> Image:
    if image := session.scalar(_image(lock=lock), {"id": image_id}):
        return image
    raise NotFound(f"There is no image {image_id}.")


@cache
def _image(*, lock: bool) -> Select[Image]:
    query = select(Image).where(Image.id == bindparam("id")).options(undefer("*"))
    if lock:
        return query.with_for_update(key_share=True, of=Image).execution_options(populate_existing=True)
    return query


@cache
def _rows[Row: Annotation](table: type[Row], *, outlines: bool) -> Select[Row]:
    query = select(table).where(table.image_id == bindparam("image_id"), table.presence != Presence.REPLACED)
    return query.order_by(table.created_at, table.id).options(*[undefer("*")] * outlines)
