const MOST_ENTRIES = 4096;
const LONGEST_KEY = 4096;

/** Keeps recent answers of a pure function. It forgets them all when full, which costs less than tracking their ages. */
export function remember<T extends NonNullable<unknown>, Key extends string | number = string>(
  compute: (key: Key) => T,
): (key: Key) => T {
  const known = new Map<Key, T>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = compute(key);
      if (known.size === MOST_ENTRIES) known.clear();
      if (typeof key === "number" || key.length <= LONGEST_KEY) known.set(key, value);
    }
    return value;
  };
}
