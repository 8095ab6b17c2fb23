import { expect, test } from "vitest";
import { partsOf } from "./sweep";

test("a sweep covers a large image once, and each part lies beside the last", () => {
  expect(partsOf({ width: 3000, height: 1000 }).map(([left, top]) => `${left},${top}`)).toEqual([
    "0,0",
    "1000,0",
    "2000,0",
    "2000,500",
    "1000,500",
    "0,500",
  ]);
  expect(partsOf({ width: 1360, height: 765 })).toEqual([]);
});
