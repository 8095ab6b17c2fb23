from collections.abc import Iterable, Mapping
from dataclasses import replace

import sqlalchemy
from sqlalchemy import select
from sqlalchemy.orm import Session

from rea import limits
from rea.errors import Conflict, Invalid, NotFound, TooLarge
from rea.language.attributes import Attribute
from rea.language.nouns import Noun, noun_of, suggest_labels
from rea.language.vocabulary import Vocabulary
from rea.projects.policy import policy_of
from rea.projects.schemas import CategoryUpdate, ProjectUpdate
from rea.projects.tables import BoxKind, Category, Project
from rea.terms import Split
from rea.text import fold

# Bright enough for asphalt and water alike. Yellow is kept for the selection.
_PALETTE = (
    *("#ff8fab", "#c77dff", "#4cc9f0", "#ff9f45", "#72e06a", "#2ee6c5"),
    *("#8fa6ff", "#ff6b5e", "#d9c7a3", "#f06bff", "#b5e550", "#e0e0e0"),
)


def find(session: Session, name: str) -> Project | None:
    return session.scalar(select(Project).where(Project.name_key == fold(name)))


def named(session: Session, name: str) -> Project:
    if project := find(session, name):
        return project
    others = ", ".join(session.scalars(select(Project.name).order_by(Project.name).limit(20))) or "none"
    raise NotFound(f"There is no project called {name}. Projects: {others}.")


def create(
    session: Session, name: str, *, box_kind: BoxKind = BoxKind.UPRIGHT, categories: Iterable[str] = ()
) -> Project:
    project = Project(box_kind=box_kind)
    _rename(session, project, name)
    session.add(project)
    ensure_categories(session, project, categories)
    return project


def update(session: Session, project: Project, changes: ProjectUpdate) -> None:
    if changes.name:
        _rename(session, project, changes.name)
    project.box_kind = changes.box_kind or project.box_kind
    if changes.guidelines is not None:
        project.guidelines = changes.guidelines
    if changes.written_splits is not None:
        project.written_splits = [split for split in Split if split in changes.written_splits]


def ensure_categories(session: Session, project: Project, names: Iterable[str]) -> dict[str, Category]:
    """The project's category for each name, added where it is missing. Lock the project first.

    A merged category's name stands for its keeper. A removed category comes back, so call this within
    `drafts.following_changes`.
    """
    by_id = {category.id: category for category in project.categories}
    merged = select(Category.name, Category.merged_into).where(Category.merged_into.in_(by_id))
    keepers = {fold(name): by_id[key] for name, key in session.execute(merged.order_by(Category.id)) if key}
    return _ensure(session, project, names, keepers)


def _ensure(
    session: Session, project: Project, names: Iterable[str], aliases: Mapping[str, Category]
) -> dict[str, Category]:
    known = dict(aliases) | {fold(category.name): category for category in project.categories}
    former = {category.name_key: category for category in removed(session, project)}
    found = {}
    for name in names:
        if fold(name) not in known:
            if len(project.categories) >= limits.CATEGORIES:
                raise TooLarge(f"A project holds at most {limits.CATEGORIES:,} categories.")
            if category := former.get(fold(name)):
                category.is_removed = False
            else:
                category = Category(colour=_PALETTE[len(known) % len(_PALETTE)])
                _name(category, name)
            known[fold(name)] = category
            project.categories.append(category)
        found[name] = known[fold(name)]
    session.flush()
    return found


def add_category(session: Session, project: Project, name: str) -> Category:
    _refuse_taken(project, name)
    return _ensure(session, project, [name], {})[name]


def category_of(project: Project, category_id: int) -> Category:
    for category in project.categories:
        if category.id == category_id:
            return category
    raise NotFound(f"This project has no category {category_id}. It may have been merged or removed.")


def removed(session: Session, project: Project) -> list[Category]:
    """Those that can be restored."""
    is_restorable = Category.is_removed & Category.merged_into.is_(None)
    query = select(Category).where(Category.project_id == project.id, is_restorable)
    return list(session.scalars(query.order_by(Category.id)))


def remove_category(session: Session, project: Project, category: Category) -> None:
    category.is_removed = True
    session.flush()
    session.expire(project, ["categories"])


def merge_category(session: Session, project: Project, category: Category, keeper: Category) -> None:
    """The keeper gains its detector labels, attributes and values."""
    if keeper is category:
        raise Invalid("A category cannot be merged into itself.")
    if keeper.is_landmark != category.is_landmark:
        raise Invalid("Only one of these two is a landmark. Make them alike first.")
    keeper.detector_labels = list(dict.fromkeys([*keeper.detector_labels, *category.detector_labels]))
    attributes = {attribute.name: attribute for attribute in keeper.attributes}
    for gained in category.attributes:
        own = attributes.get(gained.name, gained)
        attributes[gained.name] = replace(own, values=tuple(dict.fromkeys(own.values + gained.values)))
    keeper.attributes = list(attributes.values())
    session.execute(
        sqlalchemy.update(Category).where(Category.merged_into == category.id).values(merged_into=keeper.id)
    )
    category.merged_into, category.name_key = keeper.id, None
    remove_category(session, project, category)


def update_category(session: Session, project: Project, category: Category, changes: CategoryUpdate) -> None:
    if changes.name and changes.name != category.name:
        if fold(changes.name) != category.name_key:
            _refuse_taken(project, changes.name)
            if any(other.name_key == fold(changes.name) for other in removed(session, project)):
                raise Conflict(f"A removed category is called {changes.name}. Restore it, and merge the two.")
        _name(category, changes.name)
    for field, value in changes.model_dump(exclude={"name", "attributes"}, exclude_none=True).items():
        setattr(category, field, value)
    if changes.attributes is not None:
        category.attributes = [Attribute(a.name, tuple(a.values), a.placement) for a in changes.attributes]
    category.detector_labels = [label.casefold() for label in category.detector_labels]


def vocabulary(session: Session, project_id: int) -> Vocabulary:
    return policy_of(session, project_id).vocabulary


def _name(category: Category, name: str) -> None:
    noun = noun_of(name)
    # Labels that a person chose outlive a change of name; those that were only suggested follow it.
    former = Noun(category.singular, category.plural)
    if not category.name or category.detector_labels == suggest_labels(former):
        category.detector_labels = suggest_labels(noun)
    category.name, category.name_key = name, fold(name)
    category.singular, category.plural = noun.singular, noun.plural


def _refuse_taken(project: Project, name: str) -> None:
    if any(category.name_key == fold(name) for category in project.categories):
        raise Conflict(f"This project already has a category called {name}.")


def _rename(session: Session, project: Project, name: str) -> None:
    if find(session, name) not in {None, project}:
        raise Conflict(f"There is already a project called {name}.")
    project.name, project.name_key = name, fold(name)
