"""A project's calls: answered from the cache where they can be, counted, and held under its cap."""

import threading
from dataclasses import dataclass, field

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rea.db.database import Database, require, upsert
from rea.endpoint.client import Client
from rea.endpoint.question import Answer, CallFailed, Question
from rea.endpoint.schemas import Step
from rea.endpoint.tables import Reply, Usage
from rea.images.tables import Drafting, Image
from rea.projects.tables import Project
from rea.text import digest

_USUAL_TOKENS = 10_000  # For an image, until a project has figures of its own.


@dataclass
class Ledger:
    db: Database
    client: Client
    project_id: int
    _under_way: int = 0  # The most that the calls now in flight can cost.
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def ask[Shape: Answer](self, question: Question[Shape]) -> Shape:
        request = self.client.request(question)
        key, most = digest(self.client.endpoint.base_url, request), question.tokens + question.most_tokens
        with self._lock, self.db.read() as session:
            if cached := session.get(Reply, key):
                return question.shape.model_validate_json(cached.content)
            cap = require(session, Project, self.project_id).token_cap
            if tokens_used(session, self.project_id) + self._under_way + most > cap:
                self.client.halt(
                    f"This project has reached its cap of {cap:,} tokens. An admin can raise it."
                )
            self._under_way += most
        reply = None
        try:
            reply = self.client.send(request, question.tokens)
            answer = reply.parsed(question.shape)
        except CallFailed:
            self._record(question, *((reply.prompt_tokens, reply.completion_tokens) if reply else (0, 0)))
            raise
        else:
            cached = Reply(key=key, content=answer.model_dump_json())
            self._record(question, reply.prompt_tokens, reply.completion_tokens, cached)
            return answer
        finally:
            with self._lock:
                self._under_way -= most

    def _record[Shape: Answer](
        self, question: Question[Shape], sent: int, received: int, cached: Reply | None = None
    ) -> None:
        """Even if the job was cancelled meanwhile: the tokens are spent."""
        counts = {
            "calls": 1,
            "failures": int(not cached),
            "prompt_tokens": sent,
            "completion_tokens": received,
        }
        with self.db.write() as session:
            session.execute(
                upsert(session, Usage)
                .values(project_id=self.project_id, step=Step(question.step), **counts)
                .on_conflict_do_update(
                    index_elements=[Usage.project_id, Usage.step],
                    set_={name: getattr(Usage, name) + count for name, count in counts.items()},
                )
            )
            if cached:
                row = upsert(session, Reply).values(key=cached.key, content=cached.content)
                session.execute(row.on_conflict_do_nothing())


def tokens_used(session: Session, project_id: int) -> int:
    total = select(func.sum(Usage.prompt_tokens + Usage.completion_tokens))
    return int(session.scalar(total.where(Usage.project_id == project_id)) or 0)


def tokens_per_image(session: Session, project_id: int) -> int:
    expanded = session.get(Usage, (project_id, Step.EXPAND))
    images = expanded.calls - expanded.failures if expanded else 0
    return tokens_used(session, project_id) // images if images >= 5 else _USUAL_TOKENS


def images_waiting(session: Session, project_id: int) -> int:
    waiting = Image.enriching == Drafting.WAITING, Image.drafting != Drafting.FAILED
    return session.scalar(select(func.count()).where(Image.project_id == project_id, *waiting)) or 0
