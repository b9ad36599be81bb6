import pLimit from "p-limit";

const AT_ONCE = 4;
/** A check that takes longer goes on beside the next ones, so that a slow one holds up none for more than this. */
const TURN_MS = 1000;

/**
 * Lets a few checks run at a time. Hundreds side by side would each hold another tip of the base, push each other out
 * of the caches, and all finish late.
 */
export function takingTurns(): <T>(check: () => Promise<T>) => Promise<T> {
  const limit = pLimit(AT_ONCE);
  return (check) =>
    new Promise((resolve) => {
      void limit(
        () =>
          new Promise<void>((endTurn) => {
            const timer = setTimeout(endTurn, TURN_MS);
            resolve(
              check().finally(() => {
                clearTimeout(timer);
                endTurn();
              }),
            );
          }),
      );
    });
}
