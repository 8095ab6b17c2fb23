from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from rea.db.columns import Base


class UnplacedSentence(Base):
    """An imported sentence that came with no box. The row outlives that, so it is imported only once."""

    __tablename__ = "unplaced_sentences"

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)  # Of the text, which may be too long for an index.
    text: Mapped[str]
    is_placed: Mapped[bool] = mapped_column(default=False)
    tried_round_id: Mapped[int | None]  # The last SCS that found nothing for it.
