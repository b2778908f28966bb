import type { JsonObject, TriggersState } from "../kernel/index.js";
import { URIS } from "../protocol/index.js";
import { messageOf } from "../time/index.js";
import type { Rest } from "./envs/env.js";
import type { Scene } from "./scene.js";

/** Writes how each env's triggers stand at the end of a conversation. A failure is noted, and breaks nothing. */
export async function captureTriggerState(scene: Scene, rests: readonly Rest[]): Promise<void> {
  for (const [index, env] of scene.timeline.envs.entries()) {
    if (!env.supports(URIS.triggers, "state")) continue;
    let captured: JsonObject;
    try {
      const { triggers, events, events_dropped } = (await env.invoke(
        URIS.triggers,
        "state",
      )) as unknown as TriggersState;
      captured = {
        statuses: Object.fromEntries(triggers.map(({ id, status }) => [id, status])),
        triggers: triggers as unknown as JsonObject[],
        event_count: events.length,
        events_dropped,
        capture_is_final: rests[index]?.timedOut === null,
      };
    } catch (error) {
      captured = { error: messageOf(error), capture_is_final: false };
    }
    scene.metadata.set("env_trigger_state", captured, env.id);
  }
}
