const MIB = 2 ** 20;

/** Input past one of these is refused whole. */
export const LIMITS = {
  triggers: 1_000_000,
  jsonBytes: 64 * MIB,
  yamlBytes: 4 * MIB,
  snapshotBytes: 256 * MIB,
  nesting: 64,
  /** Queued calls, or open deadlines, of one trigger. */
  backlog: 100_000,
  /** Undelivered, for one role. */
  notifications: 100_000,
  rate: 86_400,
  /** The default of one run. */
  events: 100_000_000,
} as const;
