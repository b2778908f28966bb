import { rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { RECORD_FILE } from "../record/file.js";
import { writeOrigin } from "../scenario/replay-origin.js";
import { storableOptions } from "../scenario/secrets.js";
import { FILES, type SweepFolder } from "./folder.js";
import { digestOf } from "./naming.js";
import { repeatCommand } from "./repeat.js";
import type { Outcome, Run, Setup } from "./runs.js";
import type { Seeds } from "./seeds.js";
import { Tally } from "./tally.js";
import type { Progress, Summary, SweepResult } from "./types.js";

/** The digest keeps apart labels that look alike as file names. */
function recordFolderOf(label: string): string {
  return `${basename(label).replace(/\W+/g, "-").slice(0, 40)}-${digestOf(label).slice(0, 6)}`;
}

/** Keeps the account of a sweep: which runs are done, their results on disk, and what they add up to. */
export class Ledger {
  private readonly setup: Setup;
  private readonly seeds: Seeds;
  private readonly folder: SweepFolder;
  private readonly tallies: Tally[];
  private readonly recordFolders: string[];
  private resumed = 0;

  constructor(setup: Setup, seeds: Seeds, folder: SweepFolder, labels: string[]) {
    this.setup = setup;
    this.seeds = seeds;
    this.folder = folder;
    this.tallies = labels.map((label) => new Tally(label, seeds));
    this.recordFolders = labels.map(recordFolderOf);
  }

  get progress(): Progress {
    const done = this.tallies.reduce((sum, { runs }) => sum + runs, 0);
    return { total: this.seeds.values.length * this.tallies.length, done, resumed: this.resumed };
  }

  async resume(): Promise<void> {
    await this.folder.readResults((result) => this.tallies.find(({ agent }) => agent === result.agent)?.add(result));
    this.resumed = this.progress.done;
  }

  /** Seed by seed, so that a sweep that is stopped early can still pair its agents. */
  *remaining(): Generator<Run> {
    for (const [index, seed] of this.seeds.values.entries()) {
      for (const [agent, tally] of this.tallies.entries()) if (tally.awaits(index)) yield { agent, seed };
    }
  }

  /** Records come first, so that no result points to one that is missing. */
  enter(outcomes: Outcome[]): void {
    const results = outcomes.map((outcome): [Tally, SweepResult] => {
      const tally = this.tallies[outcome.agent] as Tally;
      const { verdicts, ...rest } = outcome.result;
      return [tally, { seed: outcome.seed, agent: tally.agent, ...rest, record: this.keepRecord(outcome), verdicts }];
    });
    this.folder.append(results.map(([, result]) => result));
    for (const [tally, result] of results) tally.add(result);
  }

  summary(): Summary {
    const { setup, tallies } = this;
    return {
      scenario: setup.file,
      folder: this.folder.path,
      ...this.progress,
      agents: tallies.flatMap((tally, agent) =>
        tally.runs > 0 ? tally.summary((seed) => repeatCommand(setup, agent, seed)) : [],
      ),
      comparisons: tallies.flatMap((tally, index) =>
        tallies.slice(0, index).flatMap((other) => tally.against(other) ?? []),
      ),
    };
  }

  private keepRecord({ agent, seed, record }: Outcome): string | undefined {
    if (record === undefined) return undefined;
    const within = `${FILES.records}/${this.recordFolders[agent]}/${seed}`;
    const { file, options } = this.setup;
    const path = join(this.folder.path, within);
    // A sweep that was killed may have written this record, and not its result.
    rmSync(path, { recursive: true, force: true });
    this.folder.write(within, { [RECORD_FILE]: record });
    writeOrigin(path, resolve(options.cwd, file), storableOptions(options));
    return within;
  }
}
