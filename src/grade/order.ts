import { quote } from "../time/index.js";
import { type Expectations, refusal, type Timed } from "./expectations.js";

interface Triggers {
  has(id: string): boolean;
}

/** The expectation that this one follows. A name that a trigger has too means the trigger. */
export function parentOf({ id, after }: Timed, { byId }: Expectations, triggers: Triggers): Timed | null {
  const parent = after === null || after === id || triggers.has(after) ? undefined : byId.get(after);
  if (parent === undefined) return null;
  if (parent.kind === "reaction") return parent;
  throw refusal(id, `after names ${quote(after)}, which is a ${parent.kind} and so has no reaction to follow`);
}

/** The expectations that have windows, each after the one that it follows. */
export function inChainOrder(expectations: Expectations, triggers: Triggers): Set<Timed> {
  const ordered = new Set<Timed>();
  for (const expectation of expectations.byId.values()) {
    if (expectation.kind === "holds") continue;
    const chain = new Set<Timed>();
    let link: Timed | null = expectation;
    for (; link && !ordered.has(link); link = parentOf(link, expectations, triggers)) {
      if (chain.has(link)) throw refusal(link.id, `after makes a cycle, through ${quote(link.after)}`);
      chain.add(link);
    }
    for (const item of [...chain].reverse()) ordered.add(item);
  }
  return ordered;
}
