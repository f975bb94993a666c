/** Each way in which one state's config protects less than another's. */
export function loosenings({ settings: before }, { settings: after }) {
  return [
    ...(after.warns && !before.warns ? ["mode: warn"] : []),
    ...before.moreBranches.filter((pattern) => !after.moreBranches.includes(pattern)),
  ];
}

/** A branch that is behind a stricter config has loosened nothing. */
export function isLoosened({ target, bases, result }) {
  return loosenings(target.state, result.state).some((way) =>
    bases.every(({ state }) => !state.config || !loosenings(target.state, state).includes(way)),
  );
}

/** In a trial, every error is a warning. The mode is that of `commit`, so no change can switch off its own check. */
export const inModeOf = (commit, faults) =>
  commit.state.settings.warns ? faults.map((one) => ({ ...one, severity: "warning" })) : faults;
