/** Makes a value when it is first needed. Every hook loads the modules, and few of them use each schema or pattern. */
export function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}
