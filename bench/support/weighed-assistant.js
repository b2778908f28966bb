// The inbox week's agent. The thread that loads it also tells, when asked, how much memory it holds.
import { liveBytes } from "./measure.js";

export { default } from "../../docs/examples/inbox-week/assistant.js";

const channel = new BroadcastChannel("memory");
channel.onmessage = ({ data }) => data === "weigh" && channel.postMessage(liveBytes());
channel.unref();
