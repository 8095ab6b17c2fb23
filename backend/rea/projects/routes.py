from collections.abc import Generator
from contextlib import contextmanager

from fastapi import APIRouter
from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.accounts.tables import User
from rea.api.dependencies import CurrentUser, Db
from rea.api.errors import problems
from rea.db.database import Database, require
from rea.drafts import service as drafts
from rea.errors import Conflict, NotFound
from rea.images import service as images
from rea.projects import service
from rea.projects.schemas import (
    AERIAL_CATEGORIES,
    CategoryCreate,
    CategoryMerge,
    CategoryRead,
    CategoryUpdate,
    ProjectCreate,
    ProjectRead,
    ProjectUpdate,
)
from rea.projects.tables import Project
from rea.team import members
from rea.terms import Id

router = APIRouter(tags=["projects"], responses=problems(NotFound, Conflict))


def present(session: Session, project: Project, user: User) -> ProjectRead:
    summary = {
        "role": members.role_of(session, user, project.id),
        "progress": images.progress(session, project.id),
        "cover_url": images.cover_url(session, project.id),
    }
    return ProjectRead.model_validate(project).model_copy(update=summary)


@router.get("/projects")
def list_projects(db: Db, user: CurrentUser) -> list[ProjectRead]:
    with db.read() as session:
        query = select(Project).where(members.visible_to(user)).order_by(Project.id.desc())
        return [present(session, project, user) for project in session.scalars(query)]


@router.get("/default-categories")
def list_default_categories() -> list[str]:
    """What a new project starts with unless it is given others."""
    return list(AERIAL_CATEGORIES)


@router.post("/projects", status_code=201)
def create_project(form: ProjectCreate, db: Db, user: CurrentUser) -> ProjectRead:
    with db.write() as session:
        project = service.create(session, form.name, box_kind=form.box_kind, categories=form.categories)
        members.add(session, project.id, user.id)
        return present(session, project, user)


@router.get("/projects/{project_id}")
def read_project(project_id: Id, db: Db, user: CurrentUser) -> ProjectRead:
    with db.read() as session:
        return present(session, require(session, Project, project_id), user)


@router.patch("/projects/{project_id}")
def update_project(project_id: Id, changes: ProjectUpdate, db: Db, user: CurrentUser) -> ProjectRead:
    """A new kind of box has untouched drafts made again."""
    with _changing(db, project_id, renaming=bool(changes.name)) as (session, project):
        service.update(session, project, changes)
    with db.read() as session:
        return present(session, project, user)


@router.post("/projects/{project_id}/categories", status_code=201)
def add_category(project_id: Id, form: CategoryCreate, db: Db) -> CategoryRead:
    """Reopens every complete image, and drafts the new category on all. A removed one is restored by name."""
    with _changing(db, project_id) as (session, project):
        return CategoryRead.model_validate(service.add_category(session, project, form.name))


@router.patch("/projects/{project_id}/categories/{category_id}")
def update_category(project_id: Id, category_id: Id, changes: CategoryUpdate, db: Db) -> CategoryRead:
    """Untouched drafts follow. Text that a person has judged stays as it is."""
    with _changing(db, project_id, renaming=bool(changes.name)) as (session, project):
        category = service.category_of(project, category_id)
        service.update_category(session, project, category, changes)
        return CategoryRead.model_validate(category)


@router.post("/projects/{project_id}/categories/{category_id}/merge")
def merge_category(project_id: Id, category_id: Id, form: CategoryMerge, db: Db) -> CategoryRead:
    """Gives its regions for good to another, which is returned. Edits that still name it count for that."""
    with _changing(db, project_id, renaming=True) as (session, project):
        category, keeper = (service.category_of(project, key) for key in (category_id, form.into))
        service.merge_category(session, project, category, keeper)
        return CategoryRead.model_validate(keeper)


@router.delete("/projects/{project_id}/categories/{category_id}", status_code=204)
def remove_category(project_id: Id, category_id: Id, db: Db) -> None:
    """Its regions are shelved, with any that are still on their way. Adding its name again restores them."""
    with _changing(db, project_id) as (session, project):
        service.remove_category(session, project, service.category_of(project, category_id))


@router.get("/projects/{project_id}/removed-categories")
def list_removed_categories(project_id: Id, db: Db) -> list[CategoryRead]:
    with db.read() as session:
        removed = service.removed(session, require(session, Project, project_id))
        return [CategoryRead.model_validate(category) for category in removed]


@contextmanager
def _changing(db: Database, project_id: int, *, renaming: bool = False) -> Generator[tuple[Session, Project]]:
    with db.write() as session:
        project = require(session, Project, project_id, lock=True)
        if renaming:
            # A name is a unique key, and PostgreSQL makes an edit that refers to its row wait for the change.
            # That edit would hold its image, which the change needs next.
            drafts.lock_images(session, project_id)
        with drafts.following_changes(session, project):
            yield session, project
