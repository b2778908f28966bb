// What the command line costs over bare node, and how reading a file grows with its size.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { median, printTable } from "./support/measure.js";

const main = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const inboxWeek = fileURLToPath(new URL("../docs/examples/inbox-week/scenario.yaml", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "tickless-bench-"));

function timeMs(args) {
  const start = performance.now();
  execFileSync(process.execPath, args, { cwd: folder, stdio: "ignore" });
  return performance.now() - start;
}

/** The commands take turns, so that a busy moment falls on them all. */
function medianTimes(commands, rounds) {
  const times = Array.from({ length: rounds }, () => commands.map(timeMs));
  return commands.map((_, index) => median(times.map((round) => round[index])));
}

function writeScenario(format, size) {
  const triggers = Array.from({ length: size }, (_, index) => ({
    id: `mail-${index}`,
    when: { type: "time", at: `PT${index + 1}M` },
    actions: [{ type: "tool", tool: "deliver", args: { subject: `Mail ${index}` } }],
  }));
  const scenario = { start: "2026-03-02T08:00:00Z", triggers };
  const path = join(folder, `${size}.${format}`);
  writeFileSync(path, format === "json" ? JSON.stringify(scenario) : stringify(scenario));
  return path;
}

try {
  const commands = {
    "bare node": ["-e", ""],
    "--version": [main, "--version"],
    "preview of the inbox week": [main, "preview", inboxWeek],
    "run of the inbox week": [main, "run", inboxWeek],
  };
  const times = medianTimes(Object.values(commands), 9);
  printTable(
    "Start to finish",
    Object.keys(commands).map((command, index) => ({
      command,
      ms: Math.round(times[index]),
      "over bare node": Math.round(times[index] - times[0]),
    })),
  );

  const rows = ["yaml", "json"].flatMap((format) => {
    const sizes = [1, 2_000, 20_000];
    const files = sizes.map((size) => writeScenario(format, size));
    const [base, ...rest] = medianTimes(
      files.map((file) => [main, "preview", file, "--json"]),
      3,
    );
    return rest.map((ms, index) => ({
      format,
      triggers: sizes[index + 1],
      KiB: Math.round(statSync(files[index + 1]).size / 1024),
      ms: Math.round(ms),
      "µs a trigger": Math.round(((ms - base) * 1000) / sizes[index + 1]),
    }));
  });
  printTable("preview --json of a big file", rows);
} finally {
  rmSync(folder, { recursive: true });
}
