// The world of the gateway's benchmark and soak. Its tools measure the gateway from inside its process.
import { liveBytes } from "./measure.js";

export default () => {
  const counts = {};
  const lateness = [];
  let outOfOrder = 0;
  return {
    ping: { run: (args) => args },
    count: {
      run({ number }, { triggerId }) {
        counts[triggerId] = (counts[triggerId] ?? 0) + 1;
        if (number !== counts[triggerId]) outOfOrder += 1;
      },
    },
    stamp: { run: ({ mark }, { now }) => lateness.push((now - mark) / 1000) },
    report: { readOnly: true, run: () => ({ counts, outOfOrder, lateness, liveBytes: liveBytes() }) },
  };
};
