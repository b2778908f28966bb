import type { Seat, Timeline } from "../agent/index.js";
import { InputError, quote } from "../time/index.js";
import type { Step } from "./plan.js";

export interface Linked<Node> {
  id: string;
  /** Left out, it means every earlier step. */
  dependsOn?: string[];
  prerequisiteCount: number;
  dependents: Node[];
}

/** Links the steps, and gives them in an order in which each follows those that it depends on. */
export function linkSteps<Node extends Linked<Node>>(steps: Node[]): Node[] {
  const byId = new Map<string, Node>();
  for (const step of steps) {
    if (byId.has(step.id)) throw new InputError(`two steps have the id ${quote(step.id)}`);
    byId.set(step.id, step);
  }
  // A step that waits for every earlier one stands for them all, which keeps the links linear in number.
  let earlier: Node[] = [];
  for (const step of steps) {
    const prerequisites = new Set(step.dependsOn?.map((id) => byId.get(id) ?? refuseUnknown(step, id)) ?? earlier);
    for (const prerequisite of prerequisites) prerequisite.dependents.push(step);
    step.prerequisiteCount = prerequisites.size;
    if (!step.dependsOn) earlier = [];
    earlier.push(step);
  }

  const progress = new Progress<Node>();
  const order = steps.filter((step) => step.prerequisiteCount === 0);
  for (const step of order) for (const ready of progress.finish(step)) order.push(ready);
  if (order.length === steps.length) return order;
  const reached = new Set(order);
  const stuck = steps.filter((step) => !reached.has(step)).map((step) => step.id);
  throw new InputError(`depends_on has a cycle, so these steps can never start: ${quote(stuck)}`);
}

/** Two conversations that may be under way at once, if there are any. `steps` is in the order of `linkSteps`. */
export function overlappingPrompts(steps: Step[]): [Step, Step] | undefined {
  const prompts = steps.filter(({ prompt }) => prompt);
  for (const [index, later] of prompts.slice(1).entries()) {
    const earlier = prompts[index] as Step;
    // A set's iterator also visits what is added on the way.
    const followers = new Set(earlier.dependents);
    for (const step of followers) if (!step.prompt) for (const next of step.dependents) followers.add(next);
    if (!followers.has(later)) return [earlier, later];
  }
  return undefined;
}

function refuseUnknown(step: { id: string }, id: string): never {
  throw new InputError(`step ${quote(step.id)}: depends_on names ${quote(id)}, and no step has that id`);
}

/**
 * Starts each step as soon as those that it depends on have ended. `perform` never rejects, and says whether the run
 * goes on; if not, the steps under way finish and no more start.
 */
export async function runSteps(
  steps: Step[],
  timeline: Timeline,
  perform: (step: Step, seat: Seat) => Promise<boolean>,
): Promise<void> {
  const progress = new Progress<Step>();
  let goesOn = true;
  const start = async (step: Step): Promise<void> => {
    const seat = timeline.join();
    if (!(await perform(step, seat))) goesOn = false;
    const next = goesOn ? progress.finish(step).map(start) : [];
    // Only now, so that the clocks cannot move between this step and those that follow it.
    timeline.leave(seat);
    await Promise.all(next);
  };
  await Promise.all(steps.filter((step) => step.prerequisiteCount === 0).map(start));
}

class Progress<Node extends Linked<Node>> {
  private readonly ended = new Map<Node, number>();

  /** Gives the steps that were waiting only for this one. */
  finish(step: Node): Node[] {
    return step.dependents.filter((dependent) => {
      const count = (this.ended.get(dependent) ?? 0) + 1;
      this.ended.set(dependent, count);
      return count === dependent.prerequisiteCount;
    });
  }
}
