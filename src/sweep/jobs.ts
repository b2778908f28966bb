// A job names a run. It carries nothing that a worker could execute, and a worker trusts none of it.
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { z } from "zod";
import { InputError, quote } from "../time/errors.js";
import {
  byOption,
  digestOf,
  isFile,
  listOf,
  nameOptions,
  portablePath,
  type Reference,
  type ReferringOption,
  referenceTo,
  splitAssignment,
} from "./naming.js";
import { MAX_TIMEOUT_SECONDS, RECORDS, type Run, type Setup } from "./runs.js";
import type { WorkerOptions } from "./types.js";

const referencesSchema = z.array(
  z.union([z.object({ name: z.string().nullable(), file: z.string() }), z.object({ digest: z.string() })]),
);

export const jobSchema = z.object({
  agent: z.int().nonnegative(),
  seed: z.int(),
  template: z.object({
    /** The id of the sweep's folder. */
    sweep: z.string(),
    hash: z.string(),
    /** The scenario's path from the sweep's working directory. */
    scenario: z.string(),
    agents: referencesSchema,
    references: z.object(byOption(() => referencesSchema)),
    plain: z.object({
      role: z.union([z.string(), z.array(z.string())]).optional(),
      skipStep: z.array(z.string()).optional(),
      thinkTime: z.string().optional(),
      waitTool: z.boolean().optional(),
    }),
    records: z.enum(RECORDS),
    timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS),
  }),
});

export type JobTemplate = z.infer<typeof jobSchema>["template"];

export type JobData = Run & { template: JobTemplate };

function isWithin(folder: string, path: string): boolean {
  const way = portablePath(folder, path);
  return !isAbsolute(way) && way.split("/")[0] !== "..";
}

export function templateOf(setup: Setup, sweep: string, hash: string): JobTemplate {
  const { options, records, timeoutSeconds } = setup;
  const file = resolve(options.cwd, setup.file);
  return {
    sweep,
    hash,
    scenario: isWithin(options.cwd, file) ? portablePath(options.cwd, file) : basename(file),
    agents: setup.agents.map((agent) => referenceTo(setup, "agent", agent)),
    ...nameOptions(setup),
    records,
    timeoutSeconds,
  };
}

function ownCopyOf(name: string, cwd: string): string {
  const file = [name, basename(name)]
    .map((way) => resolve(cwd, way))
    .find((path) => isWithin(cwd, path) && isFile(path));
  if (file) return file;
  throw new InputError(`there is no ${quote(name)} in ${cwd}: start the worker beside its copy, or give it the file`);
}

/** Finds what a job names on this machine: in the worker's folder or the scenario's, or among the worker's own flags. */
export function setupOf(template: JobTemplate, worker: WorkerOptions): Setup {
  const cwd = resolve(worker.cwd ?? ".");
  const file = worker.file === undefined ? ownCopyOf(template.scenario, cwd) : resolve(cwd, worker.file);

  const find = (option: ReferringOption, reference: Reference): string => {
    const own = listOf(worker[option]);
    if ("digest" in reference) {
      const given = own.find((value) => digestOf(value) === reference.digest);
      if (given !== undefined) return given;
      throw new InputError(
        `the sweep has a --${option} that is no file, which no job may carry: give the worker the same one`,
      );
    }
    const path = resolve(dirname(file), reference.file);
    const isOffered = own.some((value) => resolve(cwd, splitAssignment(value).value) === path);
    const given = reference.name === null ? path : `${reference.name}=${path}`;
    // An odd name could make the whole read as a command.
    if (splitAssignment(given).value === path && (isOffered || isWithin(cwd, path) || isWithin(dirname(file), path))) {
      return given;
    }
    throw new InputError(
      `${quote(reference.file)} is outside the worker's folder: give it to the worker with --${option}`,
    );
  };

  const found = byOption((option) => template.references[option].map((reference) => find(option, reference)));
  return {
    file,
    options: { ...template.plain, ...found, expect: found.expect[0], cwd },
    agents: template.agents.map((reference) => find("agent", reference)),
    records: template.records,
    timeoutSeconds: template.timeoutSeconds,
  };
}
