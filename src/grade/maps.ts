export function getOrAdd<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

export const newList = <T>(): T[] => [];
export const newMap = <K, V>(): Map<K, V> => new Map();
