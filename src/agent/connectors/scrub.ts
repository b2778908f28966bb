import { looksSecret } from "../metadata.js";

/** A shorter value would match ordinary words. */
const SHORTEST_SECRET = 8;

/** Takes the environment's secrets, and `key`, out of text from a peer, which may well quote the key that it refused. */
export function scrub(text: string, key?: string): string {
  const secrets = Object.entries(process.env).flatMap(([name, value = ""]) =>
    looksSecret(name, value) && value.length >= SHORTEST_SECRET ? value : [],
  );
  return (key ? [key, ...secrets] : secrets).reduce((clean, secret) => clean.replaceAll(secret, "[redacted]"), text);
}
