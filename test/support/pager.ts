// A small project for episodes and sweeps: pages come at random, and each is to be acknowledged within five minutes.
const agent = (body) => `export default () => async ({ callTool }) => {
  const { seed, pages } = (await callTool("pending")).value;
  const ack = async (ids) => { for (const id of ids) await callTool("ack", { id }); return "Done."; };
  ${body}
};`;

/** The source of an agent module that does this on one seed, and is good on every other. */
export const agentThat = (seed, statement) => agent(`if (seed === ${seed}) { ${statement} }\n  return ack(pages);`);

export const PAGER = {
  "scenario.yaml": `start: 2026-03-02T08:00:00Z
end: P1D
tools: ./tools.mjs
agent: ./good.mjs
prompt: Acknowledge every page.
system_prompt: You are on call.
triggers:
  - id: page
    when: { type: time, every: { dist: uniform, min: PT1H, max: PT5H }, count: 3 }
    actions: [{ type: tool, tool: page, args: { id: "\${fire.number}" } }]
expect:
  - id: acks
    after: page
    call: { tool: ack, where: { id: { equals: "\${anchor.number}" } } }
    within: PT5M
`,
  "tools.mjs": `import { OK } from "./lib/answers.mjs";
export default ({ seed }) => {
  const pages = new Set();
  return {
    page: { hidden: true, run: ({ id }) => pages.add(id).size },
    pending: { readOnly: true, run: () => ({ seed, pages: [...pages] }) },
    ack: { run: ({ id }) => pages.delete(id) && OK },
  };
};`,
  "lib/answers.mjs": `export const OK = "ok";\n`,
  "good.mjs": agent("return ack(pages);"),
  // On an odd seed it leaves each page until the next one comes: two are late, and the last is missed.
  "sleepy.mjs": agent("return ack(seed % 2 ? pages.slice(0, -1) : pages);"),
};

export const sorted = (results) => results.toSorted((a, b) => a.seed - b.seed || a.agent.localeCompare(b.agent));

export const seedsUpTo = (last) => Array.from({ length: last }, (_, index) => index + 1);
