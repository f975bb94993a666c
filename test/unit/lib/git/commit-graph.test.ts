import fc from "fast-check";
import { expect, test } from "vitest";
import { CommitGraph, inDateOrder } from "../../../../src/lib/git/history/commit-graph.ts";
import { holds } from "../../../support/properties.ts";

/** Oldest first, with several roots, times that tie or run backwards, and ids in no order. */
const histories = fc
  .array(fc.tuple(fc.array(fc.nat(), { maxLength: 3 }), fc.nat(5)), { minLength: 1, maxLength: 30 })
  .map((rows) => {
    const idOf = (number) => ((number * 37) % 256).toString(16).padStart(2, "0");
    return rows.map(([picks, time], at) => ({
      id: idOf(at),
      time,
      parents: at === 0 ? [] : [...new Set(picks.map((pick) => idOf(pick % at)))],
    }));
  });
const picks = fc.array(fc.nat(), { maxLength: 4 });
const pick = (commits, numbers) => numbers.map((number) => commits[number % commits.length].id);

function reached(commits, tips) {
  const found = new Set(tips);
  for (const { id, parents } of commits.toReversed())
    if (found.has(id)) for (const parent of parents) found.add(parent);
  return found;
}

test("a graph answers as a plain walk does, however much of it was packed", () => {
  holds(
    fc.property(histories, picks, picks, picks, (commits, ...numbers) => {
      const [packedTips, tips, excluded] = numbers.map((some) => pick(commits, some));
      const whole = new CommitGraph();
      for (const commit of commits) whole.add(commit);
      const kept = reached(commits, packedTips);
      const rest = commits.filter(({ id }) => !kept.has(id));
      const graph = new CommitGraph(whole.pack(new Set(rest.map(({ id }) => id))));
      expect(commits.filter(({ id }) => !graph.has(id))).toEqual(rest);
      for (const commit of rest) graph.add(commit);

      const between = [...reached(commits, tips)].filter((id) => !reached(commits, excluded).has(id)).sort();
      const newest = [...new Set(tips)].filter(
        (id) => !tips.some((tip) => tip !== id && reached(commits, [tip]).has(id)),
      );
      for (const one of [graph, new CommitGraph(graph.pack(new Set()))]) {
        expect(one.between(tips, excluded).sort()).toEqual(between);
        expect(one.countBetween(tips, excluded)).toBe(between.length);
        expect(one.newest(tips)).toEqual(newest);
      }
    }),
  );
});

test("date order lists each commit once, and before its parents", () => {
  holds(
    fc.property(histories, picks, (commits, numbers) => {
      const tips = pick(commits, numbers);
      const wanted = commits.filter(({ id }) => reached(commits, tips).has(id));
      const ids = inDateOrder(wanted, tips).map(({ id }) => id);
      expect(ids.toSorted()).toEqual(wanted.map(({ id }) => id).sort());
      for (const { id, parents } of wanted)
        for (const parent of parents) expect(ids.indexOf(id)).toBeLessThan(ids.indexOf(parent));
    }),
  );
});
