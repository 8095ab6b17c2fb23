import psycopg


class Cursor(psycopg.Cursor):
    """SQLAlchemy asks every result for its columns, and reads only their names and types.

    psycopg's own descriptions took a tenth of a verdict's time.
    """

    @property
    def description(self) -> list[tuple[str, int]] | None:  # type: ignore[override]
        if not (result := self.pgresult) or not result.nfields:
            return None
        return [((result.fname(i) or b"").decode(), result.ftype(i)) for i in range(result.nfields)]
