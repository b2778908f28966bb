export const CONTROL_TOKEN_VARIABLE = "AGENTENV_CONTROL_TOKEN";

/** This process's environment for a child, which must not be able to move the clock. */
export function childEnvironment(extra: Record<string, string> = {}): Record<string, string> {
  const variables = Object.entries({ ...process.env, ...extra });
  return Object.fromEntries(
    variables.filter(
      (entry): entry is [string, string] => entry[0] !== CONTROL_TOKEN_VARIABLE && entry[1] !== undefined,
    ),
  );
}
