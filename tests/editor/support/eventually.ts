// An editor answers in its own time, so a test repeats an assertion until it holds instead of sleeping.

import { setTimeout as sleep } from "node:timers/promises";

/** Only a failing test waits this long. */
export const patienceMs = Number(process.env.PATIENCE_MS ?? 60_000);
const pauseMs = 150;

export async function eventually<Result>(attempt: () => Result | Promise<Result>): Promise<Result> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await sleep(pauseMs);
    }
  }
}
