"""A second evaluator of meanings, which shares no code with the product's.

It is a reader with no doubts and no margins, who takes every word in its plain sense, one object at a
time. Where the product calls a meaning clear, this reader must agree, whichever way he settles what the
scene leaves open: look-alikes, weak detections, unsure colours and the contents of ignored areas.
"""

from math import cos, hypot, radians, sin

from rea.language.meaning import (
    Beside,
    BySize,
    Furthest,
    InGroup,
    InZone,
    NearestLandmark,
    NearestPoint,
    Within,
)

PAVED = {"road", "car_park", "crosswalk", "pavement"}
HEADINGS = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}


class Seen:
    """One object, as one reader takes it."""

    def __init__(self, thing, random):
        box = thing.box
        c, s = abs(cos(radians(box.angle))), abs(sin(radians(box.angle)))
        self.id, self.x, self.y, self.area = thing.id, box.cx, box.cy, box.w * box.h
        self.w, self.h = box.w * c + box.h * s, box.w * s + box.h * c
        if thing.is_area:  # Something small stands somewhere in it.
            self.x, self.y = (
                self.x + random.uniform(-0.4, 0.4) * self.w,
                self.y + random.uniform(-0.4, 0.4) * self.h,
            )
            self.w = self.h = 2
            self.area = 4
        self._thing, self._random, self._opinions = thing, random, {}

    def _opinion(self, question):
        return self._opinions.setdefault(question, self._random.random() < 0.7)

    def is_a(self, category_id):
        thing = self._thing
        could_be = thing.is_area or category_id in thing.resembles
        return thing.category_id == category_id or (could_be and self._opinion(category_id))

    def has_colour(self, colour):
        grade = self._thing.colours.get(colour, 0)
        return grade > 0 or (grade == 0 and self._opinion(colour))

    def has_quality(self, quality):
        told = self._thing.qualities.get(quality)
        return self._opinion(quality) if told is None else told

    def is_within(self, other):
        """Its middle is on the inner side of each of the other's four edges."""
        corners = other._thing.box.corners
        return self is not other and all(
            (bx - ax) * (self.y - ay) >= (by - ay) * (self.x - ax)
            for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True)
        )

    def stands_on(self, ground, patches):
        under = {
            p.ground
            for p in patches
            if p.bounds[0] <= self.x <= p.bounds[2] and p.bounds[1] <= self.y <= p.bounds[3]
        }
        if under == {ground} or (ground in under and under <= PAVED):
            return True
        return (not under or ground in under or under | {ground} <= PAVED) and self._opinion(ground)

    def gap(self, other):
        return hypot(
            max(0, abs(self.x - other.x) - (self.w + other.w) / 2),
            max(0, abs(self.y - other.y) - (self.h + other.h) / 2),
        )

    def lies(self, side, other):
        if self is other or side is None:
            return self is not other
        dx, dy = HEADINGS[side]
        along = (self.x - other.x) * dx + (self.y - other.y) * dy
        across = abs((self.x - other.x) * dy + (self.y - other.y) * dx)
        level = (self.h + other.h) / 2 if dx else (self.w + other.w) / 2
        return along > 0 and across <= max(0.85 * level, 0.5 * along)


def selected(meaning, scene, random):
    """The ids of what this reader picks. A weak detection shows as None."""
    return sorted(
        (seen.id for seen in _pick(meaning, scene, [Seen(thing, random) for thing in scene.things])), key=str
    )


def _pick(meaning, scene, everything):
    def landmark(fact):
        [found] = _pick(fact.landmark.meaning, scene, everything)
        assert found.id == fact.landmark.region_id
        return found

    kin = [seen for seen in everything if seen.is_a(meaning.category_id)]
    left = [seen for seen in kin if not meaning.colour or seen.has_colour(meaning.colour)]
    left = [seen for seen in left if not meaning.ground or seen.stands_on(meaning.ground, scene.patches)]
    left = [seen for seen in left if not meaning.quality or seen.has_quality(meaning.quality)]
    match meaning.place:
        case Within():
            left = [seen for seen in left if seen.is_within(landmark(meaning.place))]
        case InZone(zone):
            left = [seen for seen in left if _is_in(seen, zone, scene)]
        case Beside(_, side):
            mark = landmark(meaning.place)
            left = [
                s for s in left if s.lies(side, mark) and s.gap(mark) <= 0.75 * (s.area**0.5 + mark.area**0.5)
            ]
        case InGroup(size, zone):
            left = [
                seen
                for seen in left
                if len(_group(seen, kin)) == size and (not zone or _is_in(seen, zone, scene))
            ]

    match meaning.order:
        case None:
            return left
        case Furthest(side, rank):
            left.sort(key=lambda seen: -seen.x * HEADINGS[side][0] - seen.y * HEADINGS[side][1])
        case NearestPoint(zone, rank):
            x = 0 if "left" in zone else 1 if "right" in zone else 0.5
            y = 0 if "top" in zone else 1 if "bottom" in zone else 0.5
            left.sort(key=lambda seen: hypot(seen.x - x * scene.width, seen.y - y * scene.height))
        case NearestLandmark(_, side):
            mark, rank = landmark(meaning.order), 1
            left = sorted((seen for seen in left if seen.lies(side, mark)), key=mark.gap)
        case BySize(largest):
            assert scene.top_down or len(left) <= 1
            left, rank = sorted(left, key=lambda seen: seen.area, reverse=largest), 1
    return left[rank - 1 : rank]


def _is_in(seen, zone, scene):
    def holds(share, low, high):
        reach = 1 / 6 if "edge" in zone else 0.46
        if low in zone or high in zone:
            return (share if low in zone else 1 - share) < reach
        return "centre" not in zone or 0.3 < share < 0.7

    return holds(seen.x / scene.width, "left", "right") and holds(seen.y / scene.height, "top", "bottom")


def _group(seen, kin):
    group = [seen]
    for member in group:
        group += [
            o for o in kin if o not in group and member.gap(o) <= 0.5 * (member.area**0.5 + o.area**0.5)
        ]
    return group
