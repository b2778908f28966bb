// The library's entry point loads all its generators and `node:crypto`; this file of it loads alea alone.
declare module "seedrandom/lib/alea.js" {
  import type seedrandom from "seedrandom";

  const alea: typeof seedrandom.alea;
  export default alea;
}
