"""Tests a connection with a drawn picture, so that no image of a project leaves for it."""

import secrets
import time

from PIL import Image

from rea.endpoint.client import Client
from rea.endpoint.question import Answer, CallFailed, Halted, Question
from rea.endpoint.schemas import ConnectionTest, Endpoint


class _Seen(Answer):
    colour: str


def probe(endpoint: Endpoint) -> ConnectionTest:
    colour, started = secrets.choice(("red", "green", "blue", "yellow")), time.monotonic()
    text = 'What colour is this picture? Reply with JSON only: {"colour": "one word"}'
    question = Question("probe", text, [Image.new("RGB", (224, 224), colour)], _Seen, 50)
    with Client(endpoint, tries=1) as client:
        try:
            seen = client.send(client.request(question), question.tokens).parsed(_Seen)
        except (CallFailed, Halted) as error:
            return ConnectionTest(works=False, message=str(error))
    if colour not in seen.colour.lower():
        return ConnectionTest(
            works=False, message=f"It answers, but did not see that a picture was {colour}."
        )
    return ConnectionTest(
        works=True, message=f"It saw a test picture, in {time.monotonic() - started:.1f} s."
    )
