// Loaded with "node -r". SIGUSR2 fires each waiting timer of one hour, so a test says when a time-out comes.
const { setTimeout: start, clearTimeout: stop } = globalThis;
const waiting = new Map();

globalThis.setTimeout = (work, delay, ...rest) => {
  const timer = start(work, delay, ...rest);
  if (delay === 3_600_000) waiting.set(timer, work);
  return timer;
};
globalThis.clearTimeout = (timer) => {
  waiting.delete(timer);
  stop(timer);
};
process.on("SIGUSR2", () => {
  for (const work of [...waiting.values()]) work();
});
