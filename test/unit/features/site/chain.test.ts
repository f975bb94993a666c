import { expect, test } from "vitest";
import { placesToShow } from "../../../../src/features/site/entry-pages.ts";

test.each([1, 39, 40, 41, 55, 200])("a chain of %i shows its oldest, its newest and the page's own entry", (length) => {
  for (let current = 0; current < length; current++) {
    const places = placesToShow(length, current);
    expect(places).toEqual([...new Set([0, current, length - 1, ...places])].sort((a, b) => a - b));
    expect([places.length, places.at(-1)]).toEqual([Math.min(length, 40), length - 1]);
  }
});
