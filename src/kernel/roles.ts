import type { RoleRulesView } from "./views.js";

const ANY = "*";

/** Which role may call which tool. The most specific rule decides, and with none a tool is allowed. */
export class RoleRules {
  /** Goes up at each write, so that a reader can tell that lists may have changed. */
  version = 0;
  private readonly byRole = new Map<string, Map<string, boolean>>();

  set(role: string, tools: readonly string[], allow: boolean): void {
    for (const tool of tools) {
      if (role === ANY && tool === ANY) this.byRole.clear();
      const rules = this.byRole.get(role) ?? new Map<string, boolean>();
      if (tool === ANY) rules.clear();
      this.byRole.set(role, rules.set(tool, allow));
      if (role === ANY) for (const others of this.byRole.values()) others.set(tool, allow);
    }
    this.version += 1;
  }

  /** A hidden tool ignores both catch-alls: only a rule that names it shows it. */
  allows(role: string, tool: string, hidden: boolean): boolean {
    const own = this.byRole.get(role);
    const common = this.byRole.get(ANY);
    if (hidden) return own?.get(tool) ?? common?.get(tool) ?? false;
    return own?.get(tool) ?? own?.get(ANY) ?? common?.get(tool) ?? common?.get(ANY) ?? true;
  }

  viewOf(role: string): RoleRulesView {
    const view: RoleRulesView = { disabled: [], allowed: [] };
    for (const [tool, allow] of this.byRole.get(role) ?? []) (allow ? view.allowed : view.disabled).push(tool);
    view.disabled.sort();
    view.allowed.sort();
    return view;
  }

  save(): [string, RoleRulesView][] {
    return [...this.byRole.keys()].map((role) => [role, this.viewOf(role)]);
  }

  load(saved: readonly [string, RoleRulesView][]): void {
    for (const [role, { disabled, allowed }] of saved) {
      const rules = new Map<string, boolean>();
      for (const tool of disabled) rules.set(tool, false);
      for (const tool of allowed) rules.set(tool, true);
      this.byRole.set(role, rules);
    }
  }
}
