"""Proposes in one window of an orthomosaic, so that memory does not grow with the image."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rea.drafts.proposal import Proposal, ProposedRegion
from rea.geometry.box import Box
from rea.language.colour import Pixels
from rea.language.scene import WeakDetection
from rea.language.windows import Window
from rea_worker.models.interfaces import Models
from rea_worker.pipeline.propose import Brief, propose

_MARGIN = 192  # Pixels. An object on the window's border is seen whole, and kept by the window of its centre.


def propose_in(
    window: Window, pixels: Pixels, brief: Brief, models: Models, checkpoint: Callable[[], None]
) -> Proposal:
    x, y = max(window.left - _MARGIN, 0), max(window.top - _MARGIN, 0)
    part = pixels[y : window.bottom + _MARGIN, x : window.right + _MARGIN]
    if not np.ptp(part[::4, ::4], axis=(0, 1)).any():  # Outside the flown area.
        return Proposal()
    found = propose(part, brief, models, checkpoint)
    regions = [_moved(region, x, y) for region in found.regions]
    weak = [_moved_weak(one, x, y) for one in found.weak]
    return Proposal(
        [region for region in regions if window.holds(region.box)],
        [one for one in weak if window.holds(Box.from_bounds(*one.bounds))],
    )


def _moved(region: ProposedRegion, x: int, y: int) -> ProposedRegion:
    outline = region.outline and [[(px + x, py + y) for px, py in ring] for ring in region.outline]
    box = replace(region.box, cx=region.box.cx + x, cy=region.box.cy + y)
    return replace(region, box=box.rounded(), outline=outline)


def _moved_weak(weak: WeakDetection, x: int, y: int) -> WeakDetection:
    left, top, right, bottom = weak.bounds
    return weak._replace(bounds=(left + x, top + y, right + x, bottom + y))
