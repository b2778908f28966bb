import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const root = fileURLToPath(new URL("..", import.meta.url));

// Tests import the package by name, as users do, and get its source.
const alias = [
  { find: /^tickless$/, replacement: `${root}src/runtime/index.ts` },
  { find: /^tickless\/(\w+)$/, replacement: `${root}src/$1/index.ts` },
];

const project = (name, include, exclude = []) => ({
  resolve: { alias },
  test: { name, root, include, exclude, testTimeout: 60_000, hookTimeout: 60_000 },
});

// These need Chromium, Redis or the package registry, so each has a command of its own.
const separate = ["browser", "redis", "pack"];

export default defineConfig({
  test: {
    root,
    // The default leaves one core free, which on two is half of them.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      project(
        "unit",
        ["test/**/*.test.ts", "property-tests/**/*.test.ts"],
        separate.map((name) => `test/${name}/**`),
      ),
      ...separate.map((name) => project(name, [`test/${name}/**/*.test.ts`])),
    ],
  },
});
