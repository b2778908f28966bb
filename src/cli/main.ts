#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { PACKAGE_VERSION as version } from "../record/package-version.js";
import { InputError, messageOf } from "../time/errors.js";
import { defineEpisode } from "./episode.js";
import { EXIT } from "./exit-codes.js";
import { watchForCrashes } from "./host.js";
import { defineInit } from "./init.js";
import { definePreview } from "./preview.js";
import { defineReplay } from "./replay.js";
import { defineReport } from "./report.js";
import { defineRun } from "./run.js";
import { defineServe } from "./serve.js";
import { defineSweep } from "./sweep.js";
import { printError } from "./terminal.js";
import { defineWorker } from "./worker.js";

const program = new Command("tickless")
  .description("Run an AI agent through days of simulated time, and grade when it reacted.")
  .version(version)
  .exitOverride();

defineInit(program);
definePreview(program);
defineRun(program);
defineServe(program);
defineReplay(program);
defineReport(program);
defineEpisode(program);
defineSweep(program);
defineWorker(program);

for (const stream of [process.stdout, process.stderr]) {
  // A reader that has seen enough, such as `head`, closes the pipe. The command still finishes its files.
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await watchForCrashes(() => program.parseAsync());
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.badInput;
  } else {
    printError(messageOf(error));
    process.exitCode = error instanceof InputError ? EXIT.badInput : EXIT.broken;
  }
}
