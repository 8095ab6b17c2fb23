"""Stands in for the models' weights, and for nothing else: it finds whatever is not grey."""

import os
import time

import cv2
import numpy as np

from rea_worker.models.interfaces import Detections


def _objects(pixels):
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(
        (np.ptp(pixels, axis=2) > 60).astype(np.uint8)
    )
    return labels, statistics[1:]


class Detector:
    labels = ("car", "truck", "bus")

    def __init__(self):
        self.calls, self.shift, self.score = 0, 0, 0.97

    def detect(self, pixels, labels):
        self.calls += 1
        time.sleep(float(os.environ.get("STAND_IN_SECONDS", 0)))
        _, found = _objects(pixels)
        bounds = np.hstack([found[:, :2], found[:, :2] + found[:, 2:4]]) + self.shift
        names = ["truck" if area > 4000 else "car" for area in found[:, 4]]
        scores = np.array([[self.score * (label == name) for label in labels] for name in names])
        return Detections(
            bounds.astype(float), scores.reshape(len(names), len(labels)), np.full(len(names), self.score)
        )


class Segmenter:
    size = 448

    def in_boxes(self, pixels, bounds):
        return self._under(pixels, (bounds[:, :2] + bounds[:, 2:]) / 2)

    def at_points(self, pixels, points):
        masks = self._under(pixels, points)
        masks = masks[masks.any(axis=(1, 2))]
        return masks, np.full(len(masks), 0.9)

    def _under(self, pixels, points):
        labels, _ = _objects(pixels)
        return np.array([(labels == labels[int(y), int(x)]) & (labels > 0) for x, y in points])


class Namer:
    """It takes the first answer to everything, so every scene is top-down, in daylight and on a road.

    Of what is in a box it has no opinion, unless that could be a tent.
    """

    def choose(self, crops, *questions):
        return [np.tile(self._answer(question), (len(crops), 1)) for question in questions]

    def _answer(self, question):
        is_tent = np.array(["tent" in wordings[0].split() for wordings in question])
        if (
            "satellite image of" in question[0][-1] or "white" in question[0][0]
        ):  # A box's kind, or its colour.
            return 0.8 * is_tent + 0.2 / len(question)
        return np.eye(len(question))[0]


class StockModels:
    def __init__(self, _settings=None):
        self.names = ("stand-in", "stand-in", "stand-in")
        self.detector, self.segmenter, self.namer = Detector(), Segmenter(), Namer()
