import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { scenarioJsonSchema } from "tickless/scenario";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT } from "../support/cli.js";
import { clockStep, mailAt, promptStep, START, triggersStep } from "./worlds.js";

const shipped = JSON.parse(readFileSync(join(ROOT, "docs/scenario.schema.json"), "utf8"));
const validate = new AjvJsonSchemaValidator().getValidator(shipped);
const examples = readdirSync(join(ROOT, "docs/examples")).map((name) => join("docs/examples", name, "scenario.yaml"));

test("the shipped schema is the one that the code gives (npm run schema writes it)", () => {
  expect(shipped).toEqual(scenarioJsonSchema());
});

test.each(examples.filter((path) => existsSync(join(ROOT, path))))("the schema accepts %s", (path) => {
  expect(validate(parse(readFileSync(join(ROOT, path), "utf8"), { merge: true })).errorMessage).toBeUndefined();
});

test("the schema accepts steps, alone or with their mapping", () => {
  const steps = [{ id: "env", type: "deploy_env" }, clockStep(), triggersStep([mailAt("a", "P1D")]), promptStep()];
  expect(validate(steps).errorMessage).toBeUndefined();
  expect(validate({ steps, envs: { mail: "./tools.js" }, "x-note": 1 }).errorMessage).toBeUndefined();
});

test.each([
  ["a misspelt key", { start: START, trigers: [] }],
  [
    "a misspelt key in a trigger",
    { start: START, triggers: [{ when: { type: "time", every: "P1D", untill: "P2D" }, actions: [] }] },
  ],
  ["an expectation with no id", { start: START, expect: [{ call: { tool: "send" } }] }],
  ["a step that lacks a key", [clockStep({ virtual_time: undefined })]],
])("the schema refuses %s", (_, scenario) => {
  expect(validate(scenario).valid).toBe(false);
});
