"""An OpenAI-compatible server on loopback, in place of a paid one, with a scene that it can read.

Every car of the scene has its own shade and stands by its own imaginary landmark. The stand-in tells the
cars apart by the pixels of the crops that it is sent, so the product's marks and numbers are put to the test.
"""

import base64
import io
import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from math import ceil, dist
from random import Random

from PIL import Image

from rea.geometry.box import Box
from tests.support import scenes

SIZE = (1920, 1080)
_SHADES = [shade for shade in product((10, 70, 130, 190, 250), repeat=3) if max(shade) - min(shade) > 100]
_PLACES = [f"{a} {b}" for a in ("old", "new", "tall", "low", "thin", "wide") for b in (
    "oak", "elm", "gate", "well", "shed", "barn", "wall", "lamp", "bench", "pond",
)]  # fmt: skip
_random = Random(1)
_SPOTS = _random.sample(list(product(range(120, 1850, 185), range(90, 1050, 170))), 60)
CARS = {
    place: (Box(x + _random.randint(-45, 45), y + _random.randint(-45, 45), 64, 32), shade)
    for place, (x, y), shade in zip(_PLACES, _SPOTS, _random.sample(_SHADES, 60), strict=True)
}


def car_park(count=14, seed=0, name="a.png"):
    """Files to import: the picture, and its true boxes."""
    cars = list(CARS.values())[:count]
    labels = {
        "categories": [{"id": 1, "name": "car"}],
        "images": [{"id": 1, "file_name": name}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "bbox": [*box.bounds[:2], 64, 32]} for box, _ in cars
        ],
    }
    return {name: scenes.encoded(scenes.picture(cars, SIZE, seed), compress_level=1), f"{name}.json": labels}


def sentence_about(place):
    return f"the car that is parked at an angle right beside the {place}"


def place_of(region):
    return min(
        CARS, key=lambda p: dist((CARS[p][0].cx, CARS[p][0].cy), (region["box"]["cx"], region["box"]["cy"]))
    )


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    is_endless: bool = False  # It sends blanks, as gateways do to keep a connection open.


def completion(content, finish_reason="stop", **message):
    content = content if isinstance(content, str | None) else json.dumps(content)
    return {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]}


class Call:
    def __init__(self, body, headers):
        self.body, self.headers = body, headers
        self.step = body["response_format"]["json_schema"]["name"]
        *parts, last = body["messages"][0]["content"]
        self.text = last["text"]
        self.files = [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts]
        self.pictures = [Image.open(io.BytesIO(file)) for file in self.files]
        self.tokens = 0

    @property
    def cars(self):
        """Each crop's place, by its number."""
        sheet = self.pictures[1]
        cell = next((y for y in range(30, sheet.height) if max(sheet.getpixel((11, y))) < 30), sheet.height)
        middles = product(range(cell // 2 + 9, sheet.height, cell), range(cell // 2, sheet.width, cell))
        shades = [sheet.getpixel((x, y)) for y, x in middles]
        return {n: p for n, seen in enumerate(shades, 1) for p, (_, s) in CARS.items() if dist(s, seen) < 12}

    @property
    def prompt_tokens(self):
        """By OpenAI's published rule for pictures, and at three characters a token to be safe."""
        total = len(self.text + json.dumps(self.body["response_format"])) // 3
        for picture in self.pictures:
            scale = min(1, 2048 / max(picture.size), 768 / min(picture.size))
            total += 85 + 170 * ceil(picture.width * scale / 512) * ceil(picture.height * scale / 512)
        return total


class StandInEndpoint(ThreadingHTTPServer):
    """Replace `expand`, `describe`, `check` or `probe` to have it answer otherwise."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.calls, self.entities = f"http://127.0.0.1:{self.server_port}/v1", [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def steps(self):
        return [call.step for call in self.calls]

    def probe(self, call):
        shades = {"red": (255, 0, 0), "green": (0, 128, 0), "blue": (0, 0, 255), "yellow": (255, 255, 0)}
        return {"colour": min(shades, key=lambda name: dist(shades[name], call.pictures[0].getpixel((9, 9))))}

    def expand(self, call):
        texts = {
            "scene": "A grey yard.",
            "objects": "Cars <b>stand</b> about.",
            "details": "No two are alike.",
        }
        return texts | {"entities": self.entities}

    def describe(self, call):
        items = map(int, re.findall(r"^(\d+)\. ", call.text, re.MULTILINE))
        return {
            "sentences": [{"item": n, "text": sentence_about(call.cars[n]).capitalize() + "."} for n in items]
        }

    def check(self, call):
        cars, answers = call.cars, []
        for number, text in re.findall(r'^Sentence (\d+): "(.*)"$', call.text, re.MULTILINE):
            if "numbered frame" in text:
                x = 0 if "left" in text else 1 if "right" in text else 0.5
                y = 0 if "top" in text else 1 if "bottom" in text else 0.5
                point = x * SIZE[0], y * SIZE[1]
                found = [min(cars, key=lambda n: dist((CARS[cars[n]][0].cx, CARS[cars[n]][0].cy), point))]
            else:
                found = [n for n, place in cars.items() if place in text] or list(cars)[:2]
            answers.append({"sentence": int(number), "objects": found})
        return {"answers": answers}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = Call(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.headers)
        self.server.calls.append(call)
        reply = getattr(self.server, call.step)(call)
        if not isinstance(reply, Response):
            usage = {"prompt_tokens": call.prompt_tokens, "completion_tokens": len(json.dumps(reply)) // 3}
            reply, call.tokens = Response(completion(reply) | {"usage": usage}), sum(usage.values())
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):  # The client has given up.
            self.send_response(reply.status)
            for name, value in (
                {"Content-Type": "application/json", "Content-Length": len(body)} | reply.headers
            ).items():
                self.send_header(name, str(value))
            self.end_headers()
            while reply.is_endless:
                self.wfile.write(b" ")
                time.sleep(0.02)
            self.wfile.write(body)

    def log_message(self, *_):
        pass
