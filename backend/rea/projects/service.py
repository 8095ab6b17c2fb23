from collections.abc import Iterable
from functools import lru_cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea import limits
from rea.errors import Conflict, NotFound, TooLarge
from rea.language.attributes import Attribute
from rea.language.confidence import UNCALIBRATED, Calibration
from rea.language.nouns import Noun, noun_of, suggest_labels
from rea.language.vocabulary import Term, Vocabulary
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
    """The project's category for each name, added where it is missing. Lock the project first."""
    known = {category.name_key: category for category in project.categories}
    found = {}
    for name in names:
        if fold(name) not in known:
            if len(known) >= limits.CATEGORIES:
                raise TooLarge(f"A project holds at most {limits.CATEGORIES:,} categories.")
            known[fold(name)] = category = Category(colour=_PALETTE[len(known) % len(_PALETTE)])
            _name(category, name)
            project.categories.append(category)
        found[name] = known[fold(name)]
    session.flush()
    return found


def add_category(session: Session, project: Project, name: str) -> Category:
    _refuse_taken(project, name)
    return ensure_categories(session, project, [name])[name]


def update_category(project: Project, category: Category, changes: CategoryUpdate) -> None:
    if changes.name and changes.name != category.name:
        if fold(changes.name) != category.name_key:
            _refuse_taken(project, changes.name)
        _name(category, changes.name)
    for field, value in changes.model_dump(exclude={"name", "attributes"}, exclude_none=True).items():
        setattr(category, field, value)
    if changes.attributes is not None:
        category.attributes = [Attribute(a.name, tuple(a.values), a.placement) for a in changes.attributes]
    category.detector_labels = [label.casefold() for label in category.detector_labels]


def vocabulary(session: Session, project_id: int) -> Vocabulary:
    query = select(Category).where(Category.project_id == project_id).order_by(Category.id)
    return _vocabulary(tuple(category.term for category in session.scalars(query)))


def calibration(session: Session, project_id: int) -> Calibration:
    return session.scalar(select(Project.calibration).where(Project.id == project_id)) or UNCALIBRATED


@lru_cache(maxsize=64)
def _vocabulary(terms: tuple[Term, ...]) -> Vocabulary:
    """Every edit needs one, and it remembers its look-alikes."""
    return Vocabulary(terms)


def _name(category: Category, name: str) -> None:
    noun = noun_of(name)
    # Labels that a person chose outlive a change of name; those that were only suggested follow it.
    if not category.name or category.detector_labels == suggest_labels(
        Noun(category.singular, category.plural)
    ):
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
