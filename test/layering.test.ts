import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const LAYERS = [
  "time",
  "kernel",
  "spec",
  "runtime",
  "record",
  "a2a",
  "protocol",
  "mcp",
  "http",
  "agent",
  "grade",
  "report",
  "scenario",
  "sweep",
  "testing",
  "cli",
];

const sources = readdirSync("src", { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => {
    const code = readFileSync(`src/${path}`, "utf8").replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, "");
    const imports = [...code.matchAll(/(?:from |import\(?\s*)"([^"]+)"/g)].map(([, specifier]) => specifier);
    return { path, layer: path.split(/[\\/]/)[0], code, imports };
  });

const offenders = (layers, offends) =>
  sources.filter((file) => layers.includes(file.layer) && offends(file)).map(({ path }) => path);

test("every folder is a layer, and imports only from those before it", () => {
  expect(new Set(sources.map(({ layer }) => layer))).toEqual(new Set(LAYERS));
  const reachesUp = ({ layer, imports }) =>
    imports.some((specifier) => LAYERS.indexOf(/^(?:\.\.\/)+([^/]+)\//.exec(specifier)?.[1]) > LAYERS.indexOf(layer));
  expect(offenders(LAYERS, reachesUp)).toEqual([]);
});

test("the kernel has no promise, timer, wall clock or chance of its own", () => {
  const impure =
    /\b(async|await|Promise|setTimeout|setInterval|setImmediate|queueMicrotask|performance\.|process\.|Date\.now|Temporal\.Now|Math\.random)|new Date\(\)/;
  expect(offenders(["time", "kernel", "spec"], ({ code }) => impure.test(code))).toEqual([]);
});

test("nothing up to the runtime imports from Node, and only time imports Temporal", () => {
  expect(
    offenders([...LAYERS.slice(0, 4), "grade"], ({ imports }) => imports.some((name) => name.startsWith("node:"))),
  ).toEqual([]);
  expect(offenders(LAYERS.slice(1), ({ imports }) => imports.includes("@js-temporal/polyfill"))).toEqual([]);
});
