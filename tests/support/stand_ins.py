"""Stands in for the models' weights, and for nothing else: it finds whatever is not grey.

What gets trained is the real networks, narrow and with random weights.
"""

import os
import time
from functools import cached_property

import cv2
import numpy as np
lazy import torch
lazy import transformers

from rea_worker.models.interfaces import Detections, Role
lazy from rea_worker.models.backbone import Backbone
lazy from rea_worker.models.device import best_device
lazy from rea_worker.models.sam.networks import Sam2
lazy from rea_worker.models.sam.predictor import Sam


def _objects(pixels):
    channels = np.moveaxis(pixels, 2, 0).copy()  # NumPy is slow along a short last axis.
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(
        (np.ptp(channels, axis=0) > 60).astype(np.uint8)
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

    def tuned(self, _weights):
        return self

    def prompted(self, pixels, points, roles):
        seeds = [point for point, role in zip(points, roles, strict=True) if role == Role.ON]
        mask = self._under(pixels, seeds or [points[:2].mean(axis=0)]).any(axis=0)
        for point, role in zip(points, roles, strict=True):
            if role == Role.OFF and 0 <= point.min() <= point.max() < len(pixels):
                mask &= ~self._under(pixels, [point])[0]
        return mask[None], np.array([0.9])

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


class Matcher:
    stride = 8

    def features(self, pixels, pool):
        """How much of a place is red, yellow or blue, and a little of how much lies around it."""
        red, green, blue = np.moveaxis(pixels > 160, 2, 0)
        tints = np.dstack([red & ~green, red & green, blue])
        cells = cv2.resize(tints.astype(np.float32), None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
        return np.dstack([cv2.blur(cells, pool[::-1]), 0.3 * cv2.GaussianBlur(cells, (0, 0), max(pool))])


def small_sam2():
    torch.manual_seed(0)
    widths = [8, 16, 32, 64]
    hiera = {
        "model_type": "sam2_hiera_det_model",
        "hidden_size": 8,
        "embed_dim_per_stage": widths,
        "blocks_per_stage": [1] * 4,
    }
    hiera |= {"num_attention_heads_per_stage": [1] * 4, "global_attention_blocks": []}
    config = transformers.Sam2Config(
        vision_config={
            "backbone_config": hiera,
            "backbone_channel_list": widths[::-1],
            "fpn_hidden_size": 32,
            "backbone_feature_sizes": [[side] * 2 for side in (112, 56, 28)],
        },
        prompt_encoder_config={"hidden_size": 32, "image_size": 448},
        mask_decoder_config={
            "hidden_size": 32,
            "mlp_dim": 32,
            "num_attention_heads": 2,
            "iou_head_hidden_dim": 8,
        },
        initializer_range=0.2,
    )
    return transformers.Sam2Model(config).eval()


class StockModels:
    prompter = None
    tell = staticmethod(lambda _message: None)

    def __init__(self, _settings=None):
        self.names = ("stand-in", "stand-in", "stand-in")
        self.detector, self.segmenter, self.namer = Detector(), Segmenter(), Namer()
        self.matcher = Matcher()

    @cached_property
    def sam(self):
        return Sam(Sam2(small_sam2()), best_device())

    def new_backbone(self, blocks=(3, 4, 4)):
        torch.manual_seed(0)
        backbone = Backbone(width=8, blocks=blocks)
        for layer in backbone.modules():
            if isinstance(layer, torch.nn.Conv2d):
                torch.nn.init.kaiming_normal_(layer.weight)
        return backbone.folded()
