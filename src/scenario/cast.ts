import type { AgentFactory } from "../agent/index.js";
import { isJsonObject } from "../kernel/index.js";
import { InputError, quote } from "../time/index.js";
import type { Member, StepsForm } from "./file-schema.js";
import type { Loader, Reference } from "./loader.js";

/** What an agent is for. Only one that is prompted takes a bare `--agent` or `--role`, or the file's `agent`. */
export type Part = "agent" | "user" | "executor";

export interface CastMember extends Pick<Member, "role" | "system_prompt" | "envs" | "hours" | "timeout_seconds"> {
  name: string;
  part: Part;
  description: Reference<unknown> | undefined;
}

/** Who plays each agent name, by the flags or else the file. */
export class Cast {
  private readonly members: Map<string, string | Member>;

  constructor(
    private readonly form: StepsForm,
    /** The roles that `deploy_agent` steps give. */
    private readonly deployedRoles: Map<string, string>,
    private readonly loader: Loader,
  ) {
    this.members = new Map(Object.entries(form.agents ?? {}));
  }

  member(name: string, part: Part): CastMember {
    const { loader } = this;
    const entry = this.members.get(name) ?? {};
    const { agent, module, a2a_url, role, ...rest }: Member = typeof entry === "string" ? { agent: entry } : entry;
    const [own, another] = [agent, module && { module }, a2a_url && { a2a_url }].filter((given) => given !== undefined);
    if (another) throw new InputError(`the agent ${quote(name)} takes only one of agent, module and a2a_url`);
    const names = part === "agent" ? [name, null] : [name];
    const written = own ?? (part === "agent" ? this.form.agent : undefined);
    return {
      ...rest,
      name,
      part,
      role: loader.flags.role.one(...names) ?? role ?? this.deployedRoles.get(name),
      description: loader.fromFlag(loader.flags.agent.one(...names)) ?? loader.fromFile(written),
    };
  }

  /** Whether nobody need be found for it now. */
  isSupplied({ part }: CastMember): boolean {
    const { isPreview, supplied } = this.loader.options;
    return isPreview === true || supplied === "all" || supplied === part;
  }

  /** Null if it is supplied. */
  async load(member: CastMember): Promise<AgentFactory | null> {
    if (this.isSupplied(member)) return null;
    if (member.description) return this.loader.agent(member.description);
    throw nobodyPlays(member);
  }
}

export function nobodyPlays({ name, part }: CastMember): InputError {
  const flag = part === "agent" ? `--agent AGENT or --agent ${name}=AGENT` : `--agent ${name}=AGENT`;
  return new InputError(`nothing plays the ${part} ${quote(name)}: name an agent in the scenario, or give ${flag}`);
}

export function urlOf({ description }: CastMember): string | undefined {
  const url = isJsonObject(description?.value) ? description.value.a2a_url : description?.value;
  return typeof url === "string" && /^https?:\/\//i.test(url) ? url : undefined;
}
