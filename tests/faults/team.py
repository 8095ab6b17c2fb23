"""People who go on working through faults, as the browser does, and who remember what they were told."""

import io
import json
import time
from collections import Counter, defaultdict
from itertools import count
from random import Random
from uuid import uuid4
from zipfile import ZipFile

import httpx2
from PIL import Image, ImageDraw

from tests.support import scenes
from tests.support.referee import Referee, box, change, inverse, new
from tests.support.services import wait_for

PATIENCE = 400  # Seconds, after which the product has failed to recover.


class Stubborn(httpx2.Client):
    """Sends a request again until the server has an answer. Only 503 may say that it has none."""

    def __init__(self, url, token):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60)
        self.setbacks = Counter()

    def request(self, *arguments, **options):
        def attempt():
            try:
                reply = httpx2.Client.request(self, *arguments, **options)
            except httpx2.TransportError:
                self.setbacks["no answer"] += 1
            else:
                if reply.status_code != 503:
                    assert reply.status_code < 500, f"{arguments}: {reply.text}"
                    return reply
                self.setbacks["503"] += 1
            return None

        return wait_for(attempt, PATIENCE)


def decode(content):
    """Raises unless the picture is whole."""
    Image.open(io.BytesIO(content)).load()


class Editor:
    """Draws a box and a sentence on each image that it comes to, and then keeps changing them."""

    def __init__(self, client, project, seed):
        self.user, self.project, self.random = Referee(client), project, Random(seed)
        self.place = 60 + 100 * (seed % 7), 40
        self.rows, self.acknowledged = {}, defaultdict(list)  # By image.

    def step(self):
        time.sleep(self.random.uniform(0, 4))
        if not (images := self.user.images(self.project, limit=500)[-6:]):
            return
        image = self.random.choice(images)
        picture = self.random.choice([image["thumbnail_url"], image["tile_url"].format(z=0, x=0, y=0)])
        decode(self.user.client.get(picture).raise_for_status().content)
        if image["id"] not in self.rows:
            self._draw(image)
        elif self.random.random() < 0.5:
            sentence = self.rows[image["id"]][1]
            self._save(image, [change(sentence, text=(text := f"car number {self.random.getrandbits(32)}"))])
            sentence["text"] = text
        else:
            self._move_undo_and_repeat(image)

    def _draw(self, image):
        region = new("region", category_id=self.project["categories"][0]["id"], box=box(*self.place))
        sentence = new("expression", text=f"the car at {self.place[0]}", target_ids=[region["id"]])
        self._save(image, [region, sentence])
        self.rows[image["id"]] = [made | made["after"] for made in (region, sentence)]

    def _move_undo_and_repeat(self, image):
        """The repeat was held up in the network. After the undo, only its id keeps it from applying."""
        move = [change(self.rows[image["id"]][0], box=box(self.place[0] + 5, self.place[1]))]
        edit_id = self._save(image, move)
        self._save(image, inverse(move))
        self.user.send(image, *move, edit_id=edit_id).raise_for_status()

    def _save(self, image, changes):
        reply = self.user.send(image, *changes, edit_id=(edit_id := str(uuid4())))
        assert reply.status_code == 200, f"an earlier edit was lost or applied twice: {reply.text}"
        self.acknowledged[image["id"]].append(edit_id)
        return edit_id

    def check(self):
        for image_id, (region, sentence) in self.rows.items():
            sheet, own = self.user.sheet({"id": image_id}), self.acknowledged[image_id]
            assert (sheet[region]["box"], sheet[sentence]["text"]) == (region["box"], sentence["text"])
            history = [edit["id"] for edit in self.user.get(f"/images/{image_id}/edits", limit=1000)]
            assert [edit_id for edit_id in reversed(history) if edit_id in own] == own


class Owner:
    """Imports a few images, which are then drafted, and exports the project. Again and again."""

    def __init__(self, client, project):
        self.user, self.project, self.base = Referee(client), project, f"/projects/{project['id']}"
        self.imported, self.exports, self._numbers = [], 0, count()

    def step(self):
        files = {f"{number}.png": self._street(number) for number in (next(self._numbers) for _ in range(3))}
        try:
            self._finish(self.user.upload(self.project, files))
        except httpx2.HTTPStatusError as error:  # The first request's reply was lost, and its import is over.
            assert "imported already" in error.response.text  # noqa: PT017
        self.imported += files
        job = self._finish(
            self.user.post(f"{self.base}/exports", {"with_images": True, "include_proposed": True})
        )
        with ZipFile(
            io.BytesIO(self.user.client.get(f"/api{self.base}/exports/{job['id']}").content)
        ) as export:
            [labels] = [json.loads(export.read(name)) for name in export.namelist() if name.endswith(".json")]
            pictures = [name for name in export.namelist() if name.endswith(".png")]
            assert export.testzip() is None
            assert len(pictures) == len(labels["images"]) == len(self.imported)
            decode(export.read(pictures[-1]))
        self.exports += 1
        wait_for(lambda: self.drafted > len(self.imported) - 4, PATIENCE)

    @property
    def drafted(self):
        return sum(image["drafting"] == "done" for image in self.user.images(self.project, limit=500))

    def check(self):
        images = self.user.images(self.project, limit=500)
        assert sorted(image["name"] for image in images) == sorted(self.imported)
        for image in images:
            drafts = [region for region in self.user.sheet(image).regions if region["origin"] == "model"]
            assert (image["drafting"], len(drafts)) == ("done", len(scenes.STREET)), image

    def _finish(self, job):
        def ended():
            return (now := self.user.get(f"/jobs/{job['id']}"))["ended_at"] and now

        job = wait_for(ended, PATIENCE)
        assert (job["status"], job["problems"]) == ("done", []), job
        return job

    def _street(self, number):
        """Without grain, so that it takes little room."""
        picture = Image.new("RGB", (800, 500), "grey")
        for place, colour in scenes.STREET:
            ImageDraw.Draw(picture).polygon(place.corners, colour)
        picture.putpixel((number, 499), (0, 0, 0))
        return scenes.encoded(picture)
