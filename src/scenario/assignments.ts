import { InputError, quote } from "../time/index.js";
import type { Assignments } from "./types.js";

/** A path, a URL or a command may hold `=` too, but only after something that no name has. */
const NAMED = /^([^\s=:./\\][^\s=:]*)=(.*)$/s;
/** A server's command line may start by setting a variable. */
const VARIABLE = /^[A-Z_][A-Z\d_]*=\S*\s/;

/** The values of a flag that takes `NAME=VALUE`, or a bare value for every name. */
export class Flag {
  private readonly values = new Map<string | null, string[]>();
  private readonly asked = new Set<string | null>();

  constructor(
    private readonly flag: string,
    assignments: Assignments = [],
  ) {
    for (const assignment of [assignments].flat()) {
      const isBare = flag === "mcp" && VARIABLE.test(assignment);
      const [, name = null, value = assignment] = (isBare ? null : NAMED.exec(assignment)) ?? [];
      if (value === "") throw new InputError(`--${flag} ${quote(assignment)} gives no value`);
      this.values.set(name, [...(this.values.get(name) ?? []), value]);
    }
  }

  /** The values under the first of these names that has any. Null stands for the bare values. */
  all(...names: (string | null)[]): string[] {
    for (const name of names) this.asked.add(name);
    return names.map((name) => this.values.get(name)).find((values) => values !== undefined) ?? [];
  }

  one(...names: (string | null)[]): string | undefined {
    const [value, another] = this.all(...names);
    if (another === undefined) return value;
    throw new InputError(`--${this.flag} is given twice for one thing; write each as NAME=VALUE, with its own name`);
  }

  /** A warning for each name that nothing has asked for. */
  unused(): string[] {
    const unasked = [...this.values].filter(([name]) => !this.asked.has(name));
    return unasked.map(([name, [value]]) => `--${this.flag} ${quote(name ?? value)} matches nothing in the scenario`);
  }
}
