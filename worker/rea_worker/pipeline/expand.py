"""Step 1: what kind of picture this is, and what the ground is like where its objects stand."""

from collections.abc import Mapping, Sequence

import numpy as np

from rea.geometry.box import Box
from rea.geometry.overlap import Floats
from rea.images.conditions import Conditions, View
from rea.language.colour import Pixels
from rea.language.meaning import Ground
from rea.language.scene import Patch
from rea_worker.models.interfaces import Namer
from rea_worker.pipeline.windows import scaled, square_around

type Question[Answer] = Mapping[Answer, tuple[float, Sequence[str]]]  # How sure it must be, and its wordings.


def _aerial(*subjects: str) -> list[str]:
    return [f"an aerial photo {subject}" for subject in subjects]


_STRAIGHT_DOWN = -75  # Degrees of camera pitch.
_VIEWS: Question[View | None] = {
    View.TOP_DOWN: (
        0.85,
        [
            "a top-down aerial photo, looking straight down",
            "a satellite image",
            "an overhead view of the ground from directly above",
        ],
    ),
    View.OBLIQUE: (
        0.6,
        [
            "a high-angle photo of a street with buildings in the distance",
            "a view from a tall building",
            "an oblique aerial photo with the horizon in the distance",
        ],
    ),
    None: (1, ["a security camera view of people and vehicles", "a high-angle photo of people walking"]),
}
_SCENES: Question[str] = {
    scene: (0.5, _aerial(f"of {article} {scene}".replace("  ", " ")))
    for article, scenes in {
        "a": ("city street", "crossroads", "highway", "car park", "residential area", "town square", "park"),
        "the": ("harbour", "airport", "industrial site", "sports ground", "river", "coast", "forest"),
        "": ("farmland",),
    }.items()
    for scene in scenes
}
_LIGHTS: Question[str] = {
    "day": (0.6, _aerial("taken in daylight")),
    "dusk": (0.7, _aerial("taken at dusk")),
    "night": (0.6, _aerial("taken at night")),
    "thermal": (0.6, ["a thermal infrared image"]),
}
_WEATHERS: Question[str] = {
    "sunny": (0.7, _aerial("on a sunny day", "with sharp shadows")),
    "overcast": (0.7, _aerial("on an overcast day")),
    "fog": (0.8, _aerial("in fog", "in thick haze")),
    "rain": (0.9, _aerial("in the rain")),
    "snow": (0.9, _aerial("of snow")),
}
# SigLIP calls any two cars a car park, and sees a crosswalk that is only nearby, so those need more.
_GROUNDS: Question[Ground | None] = {
    Ground.ROAD: (
        0.6,
        _aerial(
            "of traffic on a road",
            "of driving in a lane of a street",
            "of an asphalt road with lane markings",
        ),
    ),
    Ground.CAR_PARK: (
        0.98,
        _aerial("of a car park", "of cars parked in a parking lot", "of parked in a parking space"),
    ),
    Ground.CROSSWALK: (0.99, _aerial("of a zebra crossing", "of a crosswalk with white stripes")),
    Ground.PAVEMENT: (0.85, _aerial("of a paved square", "of a pedestrian sidewalk with paving stones")),
    Ground.GRASS: (0.95, _aerial("of a lawn", "of a field of grass")),
    Ground.WATER: (0.9, _aerial("of open water", "of a boat on the water")),
    None: (1, _aerial("of trees", "of a building", "of a roof", "of bare earth", "of a dark blurry scene")),
}
_NOT_GROUND = [
    _aerial("of an airport apron", "of a runway"),
    _aerial("of a sports field", "of a tennis court"),
    _aerial("of an industrial site"),
]


def expand(pixels: Pixels, pitch: float | None, namer: Namer) -> tuple[Conditions, list[float]]:
    """With a signature, in which like images lie close. The camera's word on its angle beats the model's."""
    step = max(1, min(pixels.shape[:2]) // 900)
    questions = _options(_VIEWS), _options(_SCENES), _options(_LIGHTS), _options(_WEATHERS)
    views, scenes, lights, weathers = namer.choose([pixels[::step, ::step]], *questions)
    by_camera = None if pitch is None else View.TOP_DOWN if pitch <= _STRAIGHT_DOWN else View.OBLIQUE
    light = _answer(_LIGHTS, lights[0])
    conditions = Conditions(
        view=by_camera or _answer(_VIEWS, views[0]),
        scene=_answer(_SCENES, scenes[0]),
        light=light,
        weather=_answer(_WEATHERS, weathers[0]) if light == "day" else None,
    )
    return conditions, np.sqrt(np.hstack([views, scenes, lights, weathers])[0]).round(3).tolist()


def survey(pixels: Pixels, boxes: Sequence[Box], namer: Namer) -> list[Patch]:
    """The ground under each box, where the model is sure. It is slow, so ask only about targets."""
    if not boxes:
        return []
    crops = [scaled(pixels, square_around(box, times=2, plus=80), 224) for box in boxes]
    [chances] = namer.choose(crops, [*_options(_GROUNDS), *_NOT_GROUND])
    grounds = (_answer(_GROUNDS, row) for row in chances)
    return [Patch(box.rounded().bounds, ground) for box, ground in zip(boxes, grounds, strict=True) if ground]


def _options[Answer](question: Question[Answer]) -> list[Sequence[str]]:
    return [wordings for _, wordings in question.values()]


def _answer[Answer](question: Question[Answer], chances: Floats) -> Answer | None:
    sure = (
        answer
        for (answer, (least, _)), chance in zip(question.items(), chances, strict=False)
        if chance >= least
    )
    return next(sure, None)
