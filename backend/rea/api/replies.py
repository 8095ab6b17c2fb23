from pydantic_core import to_json
from starlette.responses import JSONResponse


class Ready(JSONResponse):
    """For the busiest routes. FastAPI would take a model to another thread, only to validate it again."""

    def render(self, content: object) -> bytes:
        return to_json(content)
