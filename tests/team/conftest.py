from io import BytesIO

import pytest
from PIL import Image

from tests.api.conftest import ana, ben, connect, installation, join, models, project, work  # noqa: F401
from tests.conftest import one_stack  # noqa: F401
from tests.support.referee import change

SENTENCES = {"the car on the left": (100, 100), "the car on the right": (300, 200)}


def picture(number):
    file = BytesIO()
    Image.new("RGB", (400, 300), (90, 90, number)).save(file, "PNG")
    return file.getvalue()


def labelled(numbers, flight="north"):
    """Files to upload: plain images, each with two cars of 40 by 20 pixels and a sentence for each."""
    coco = {"categories": [{"id": 1, "name": "car"}], "images": [], "annotations": [], "expressions": []}
    for number in numbers:
        coco["images"].append(
            {"id": number, "file_name": f"{flight}/{number}.png", "width": 400, "height": 300}
        )
        for text, (x, y) in SENTENCES.items():
            row = {"id": len(coco["annotations"]) + 1, "image_id": number}
            coco["annotations"].append(row | {"category_id": 1, "bbox": [x - 20, y - 10, 40, 20]})
            coco["expressions"].append(row | {"text": text, "annotation_ids": [row["id"]]})
    return {"labels.json": coco} | {f"{flight}/{number}.png": picture(number) for number in numbers}


def accept_all(referee, image):
    pairs = referee.sheet(image).expressions
    referee.edit(image, *(change(pair, status="accepted") for pair in pairs))


@pytest.fixture
def base(project):  # noqa: F811
    return f"/projects/{project['id']}"


@pytest.fixture
def add(ana, project, work):  # noqa: F811
    """Imports labelled images, and gives all that the project has."""

    def add(*numbers, status="proposed", flight="north"):
        ana.upload(project, labelled(numbers, flight), status=status)
        work("import", "recheck")
        return ana.images(project, limit=500)

    return add
