import { previewScenario } from "tickless/scenario";
import { expect, test } from "vitest";
import { folderWith } from "../support/cli.js";

const CLEAN = `start: "2026-03-02T08:00:00Z"
prompt: |
  Line one.
  Line two.
executors:
  zoë: { hours: { start: "09:00", end: "17:00", holidays: ["2026-03-02"] } }
triggers:
  - id: café
    when: { type: time, at: "2026-03-02T08:30:00Z" }
    actions:
      - { type: nl, executor: zoë, instruction: "no" }
`;

const preview = (content, name = "scenario.yaml") => previewScenario(name, { cwd: folderWith({ [name]: content }) });
const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;
const withArgs = (args) =>
  `triggers: [{ id: t, when: { type: action, tool: a }, actions: [{ type: tool, tool: b, args: ${args} }] }]`;

test.each([
  ["Windows line ends", CLEAN.replaceAll("\n", "\r\n")],
  ["carriage returns alone", CLEAN.replaceAll("\n", "\r")],
  ["some accents saved as two characters", CLEAN.replace("zoë", "zoe\u0308").replace("café", "cafe\u0301")],
  ["a byte-order mark", `\ufeff${CLEAN}`],
  ["no quotes round dates, times of day or no", CLEAN.replaceAll('"', "")],
  ["a YAML 1.1 directive and no quotes", `%YAML 1.1\n---\n${CLEAN.replaceAll('"', "")}`],
  ["no last line end", CLEAN.trimEnd()],
])("a file with %s reads as the clean one does", async (_, text) => {
  const { entries, triggers } = await preview(text);
  expect(entries).toEqual((await preview(CLEAN)).entries);
  expect(triggers).toMatchObject([{ id: "café", firstAt: Date.parse("2026-03-03T09:00:00Z") * 1000 }]);
});

test("JSON with a byte-order mark and Windows line ends reads as the same YAML does", async () => {
  const { entries } = await preview(CLEAN);
  const json = `\ufeff${JSON.stringify(entries[0].scenario, null, 2).replaceAll("\n", "\r\n")}`;
  expect((await preview(json, "SCENARIO.JSON")).entries.slice(1)).toEqual(entries.slice(1));
});

test("an anchor may be merged, and used more often than the YAML library allows by default", async () => {
  const lines = Array.from({ length: 300 }, (_, index) => `  - { id: t${index}, <<: *base }`);
  const base = "x-base: &base { id: lost, when: { type: time, at: PT1H }, actions: [] }";
  const { triggers } = await preview(["start: 2026-03-02T08:00:00Z", base, "triggers:", ...lines].join("\n"));
  expect(triggers.filter(({ fires }) => fires === 1)).toHaveLength(300);
});

test("__proto__ is an ordinary key", async () => {
  const { triggers } = await preview(withArgs("{ __proto__: { polluted: 1 } }"));
  expect(JSON.stringify(triggers[0].actions()[0].args)).toBe('{"__proto__":{"polluted":1}}');
  expect({}.polluted).toBeUndefined();
});

const bomb = Array.from(
  { length: 30 },
  (_, level) => `x-${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
);

test.each([
  ["is empty", " \n", "a.yaml", /^a\.yaml: the file is empty/],
  ["has only a comment", "# To do.", "a.yaml", /expected a list of steps, or an object/],
  ["is indented with tabs", "triggers:\n\t- id: a", "a.yaml", /line 2, column 1: .*[Tt]abs/],
  ["repeats a YAML key", "end: P1D\nseed: 1\nend: P2D", "a.yaml", /line 3, column 1: the key "end" is a duplicate/],
  [
    "repeats a JSON key",
    '{"end": "P1D", "x-a": {"end": ":"},\n"end": "P2D"}',
    "a.json",
    /line 2, column 1: the key "end" is a duplicate/,
  ],
  ["has a trailing comma", '{\n"end": "P1D",\n}', "a.json", /line 3, column 1: it is not valid JSON/],
  ["has a no-break space", "end:\u00a0P1D\nseed: 1", "a.yaml", /line 1.*near "end:.P1D", which has a no-break space/],
  ["has two documents", "end: P1D\n---\nend: P2D", "a.yaml", /second YAML document/],
  ["has an unknown tag", "prompt: !include prompt.txt", "a.yaml", /!include/],
  ["is Latin-1", Buffer.from(CLEAN, "latin1"), "a.yaml", /save it as UTF-8/],
  ["is UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le"), "a.yaml", /save it as UTF-8/],
  ["has a date for its start", "start: 2026-03-02", "a.yaml", /start: .*has no time of day/],
  ["has __proto__ for a key of its own", "__proto__: { start: x }", "a.yaml", /__proto__/],
  ["is an alias bomb", ["x-0: &a0 lol", ...bomb].join("\n"), "a.yaml", /aliases expand past the limit/],
  ["has an alias inside its own anchor", "x-a: &a [*a]", "a.yaml", /\*a has no finished anchor/],
  ["nests YAML too deep", `x-a: ${nested(64)}`, "a.yaml", /limit of 64 levels/],
  ["is megabytes of stray brackets", "]\n".repeat(2_000_000), "a.yaml", /line 1, column 1: it is not valid YAML/],
  ["has a fault on each of many lines", "- a: b: c\n".repeat(5000), "a.yaml", /line 1, column 6: it is not valid YAML/],
  ["has an infinite number", "x-a: .inf", "a.yaml", /line 1, column 6: .inf cannot be kept as a number/],
  ["has a number too long to keep", "x-a: 12345678901234567891", "a.yaml", /put quotes round it/],
  ["is megabytes of nested YAML", `x-a: ${nested(2_000_000)}`, "a.yaml", /limit of 64 levels/],
  ["nests too deep through an alias", `x-a: &a ${nested(63)}\nx-b: [*a]`, "a.yaml", /line 2.*limit of 64 levels/],
  ["nests JSON too deep", nested(100_000), "a.json", /limit of 64 levels/],
  ["has too much YAML", `# ${"x".repeat(4 * 2 ** 20)}`, "a.yaml", /limit of 4 MiB of YAML/],
  ["has too much JSON", Buffer.alloc(64 * 2 ** 20 + 1, " "), "a.json", /limit of 64 MiB of JSON/],
])("a file that %s is refused with the cause", async (_, content, name, message) => {
  await expect(preview(content, name)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringMatching(message),
  });
});

test("nesting at the limit is read", async () => {
  expect((await preview(`triggers: []\nx-a: ${nested(63)}`)).triggers).toEqual([]);
});
