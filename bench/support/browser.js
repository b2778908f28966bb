import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** The `chromium` on the path, or the one that CHROMIUM names, kept off the network. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const offline = ["quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);
  return chromium.launch({ executablePath, args: ["--disable-gpu", ...offline] });
}
