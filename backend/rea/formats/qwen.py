"""Conversations for fine-tuning Qwen-VL. They are written only: their boxes have lost their pixels."""

import json
import math
from collections.abc import Sequence

from rea.formats import json_stream
from rea.formats.entries import rounded
from rea.formats.names import Family
from rea.formats.output import Output, size_of
from rea.formats.record import Dataset, Size
from rea.geometry.box import Bounds

FILE = "conversations.json"
_PATCH = 28  # Pixels. Qwen2.5-VL's processor resizes each side to a multiple, between so many patches:
_FEWEST_PATCHES, _MOST_PATCHES = 4, 16_384


def emit(dataset: Dataset, out: Output) -> None:
    with out.open(FILE) as file, json_stream.writing_list(file) as conversations:
        for image in dataset.images:
            out.add_picture(image, image.path)
            bounds = [out.clipped(region, image) for region in image.regions]
            for expression in image.expressions:
                boxes = [bounds[place] for place in expression.targets]
                # A trainer takes anything in angle brackets for a placeholder or a special token.
                text = expression.text.replace("<", "(").replace(">", ")")
                if out.family == Family.MS_SWIFT:
                    conversations.extend([_for_swift(image.path, text, boxes)])
                else:
                    conversations.extend([_for_qwen(image.path, text, boxes, size_of(image), out.family)])


def _for_swift(path: str, text: str, boxes: Sequence[Bounds]) -> dict[str, object]:
    return {
        "messages": [
            {"role": "user", "content": "<image>Find <ref-object>"},
            {"role": "assistant", "content": "<bbox>" * len(boxes) or "[]"},
        ],
        "images": [path],
        "objects": {"ref": [text], "bbox": [rounded(box, 1) for box in boxes]},
    }


def _for_qwen(
    path: str, text: str, boxes: Sequence[Bounds], size: Size, family: Family | None
) -> dict[str, object]:
    scale = resized(size) if family == Family.QWEN2_5_VL else (1000, 1000)
    scaled = [_scaled(box, size, scale) for box in boxes]
    question = f"<image>\nFind {text.rstrip('.')}."
    if family == Family.QWEN2_VL:
        marked = "".join("<|box_start|>({},{}),({},{})<|box_end|>".format(*box) for box in scaled)
        answer = f"<|object_ref_start|>{text}<|object_ref_end|>{marked}" if scaled else "[]"
    else:
        question += " Answer in JSON."
        answer = json.dumps([{"bbox_2d": box, "label": text} for box in scaled], ensure_ascii=False)
    return {
        "image": path,
        "conversations": [{"from": "human", "value": question}, {"from": "gpt", "value": answer}],
    }


def _scaled(box: Bounds, size: Size, scale: Size) -> list[int]:
    """At least one step wide and high, though a step may be many pixels."""
    left, top, right, bottom = (round(value * scale[i % 2] / size[i % 2]) for i, value in enumerate(box))
    left, top = min(left, scale[0] - 1), min(top, scale[1] - 1)
    return [left, top, max(right, left + 1), max(bottom, top + 1)]


def resized(size: Size) -> Size:
    """The size at which Qwen2.5-VL sees an image, with its processor's default limits."""
    across, down = (max(1, round(side / _PATCH)) for side in size)
    patches = size[0] * size[1] / _PATCH**2
    if across * down > _MOST_PATCHES:
        across, down = (math.floor(side / math.sqrt(patches / _MOST_PATCHES) / _PATCH) for side in size)
    elif across * down < _FEWEST_PATCHES:
        across, down = (math.ceil(side * math.sqrt(_FEWEST_PATCHES / patches) / _PATCH) for side in size)
    return max(across, 1) * _PATCH, max(down, 1) * _PATCH
