import { expect, test } from "vitest";
import {
  aimed,
  alongSide,
  contains,
  framed,
  fromBox,
  gripAt,
  loopOf,
  type Point,
  resized,
  settled,
} from "./boxes";

const turned = { cx: 120, cy: 210, w: 40, h: 20, angle: 30 };

test("angles run clockwise on screen", () => {
  expect(gripAt(turned, [-1, -1])).toEqual([expect.closeTo(107.7, 1), expect.closeTo(191.3, 1)]);
  expect([contains(turned, [135, 220]), contains(turned, [135, 200])]).toEqual([true, false]);
  expect(aimed(turned, [500, 210]).angle).toBe(90);
});

test("resizing keeps the angle and the opposite corner", () => {
  const box = resized(turned, [1, 1], fromBox(turned, [40, 30]));
  expect(box).toMatchObject({ w: expect.closeTo(60), h: expect.closeTo(40), angle: 30 });
  expect(gripAt(box, [-1, -1])).toEqual(gripAt(turned, [-1, -1]).map((value) => expect.closeTo(value)));
});

test("a box that is dragged off the image keeps its centre on it, and its heading", () => {
  const box = { ...turned, cx: -30, cy: 900.123, angle: -40 };
  expect(settled(box, { width: 800, height: 500 })).toEqual({ ...box, cx: 0, cy: 500 });
});

test("a box may cross the border, with its centre too", () => {
  const box = { ...turned, cx: -5 };
  expect(settled(box, { width: 800, height: 500 })).toEqual(box);
});

test.each([-1, 1])("three clicks give the box, on either side of the first two", (side) => {
  const box = alongSide(
    gripAt(turned, [-1, side]),
    gripAt(turned, [1, side]),
    fromBox(turned, [99, -10 * side]),
  );
  expect(settled(box, { width: 800, height: 500 })).toEqual(turned);
});

test("a lasso that is dragged straight is a rectangle", () => {
  const [straight, bent] = [5, 40].map((sway): Point[] => [
    [0, 0],
    [50 + sway, 50 - sway],
    [100, 100],
  ]);
  expect(loopOf(straight ?? [])).toEqual([
    [0, 0],
    [100, 0],
    [100, 100],
    [0, 100],
  ]);
  expect(loopOf(bent ?? [])).toEqual(bent);
});

test("a target in a corner is framed without half a screen of nothing", () => {
  const [image, screen] = [
    { width: 2000, height: 1000 },
    { width: 416, height: 216 },
  ];
  expect(framed([900, 400, 1100, 600], image, screen)).toEqual([792, 392, 1208, 608]);
  expect(framed([-90, 890, 110, 1090], image, screen)).toEqual([-32, 816, 384, 1032]);
});
