import { expect, test } from "vitest";
import { incidentsBefore } from "../../../../src/features/suggest/suggestion.ts";

test("an incident is earlier only than a commit on its paths that is not older", () => {
  const entry = (id, date, path) => ({ id, date, paths: [path], status: "active", relations: {} });
  const entries = [
    entry("before", "2026-02-01", "a.js"),
    entry("same day", "2026-03-01", "a.js"),
    entry("after", "2026-04-01", "a.js"),
    entry("other path", "2026-04-01", "b.js"),
  ];
  const suggestions = [
    { date: "2026-03-01", paths: ["a.js"] },
    { date: "2026-05-01", paths: ["b.js"] },
  ];
  expect(incidentsBefore(suggestions, entries).map(({ id }) => id)).toEqual(["other path", "same day", "before"]);
});
