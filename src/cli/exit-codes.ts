export const EXIT = {
  fine: 0,
  /** An expectation was not met, or a replay differs. */
  unmet: 1,
  badInput: 2,
  /** The run broke. */
  broken: 3,
} as const;
