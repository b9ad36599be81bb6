import { LIMITS } from "../model/limits.js";
import type { VerificationRecord } from "../model/verification.js";
import { isFinished } from "../model/verification.js";
import type { Bindings, Connection } from "./connection.js";
import { encodeText } from "./text.js";

export class VerificationTable {
  constructor(private readonly db: Connection) {}

  /** Inserts or updates, and drops the oldest finished ones past the limit. */
  put(record: VerificationRecord): void {
    const { verification_id: id, repo } = record.answer;
    this.db.transaction(() => {
      this.db.run(
        `INSERT INTO verifications (verification_id, repo, finished, value) VALUES (:id, :repo, :finished, :value)
         ON CONFLICT (verification_id) DO UPDATE SET finished = :finished, value = :value`,
        { id, repo: encodeText(repo), finished: Number(isFinished(record.answer)), value: JSON.stringify(record) },
      );
      this.db.run(
        `DELETE FROM verifications WHERE position IN (SELECT position FROM verifications
           WHERE repo = :repo AND finished = 1 AND verification_id != :id ORDER BY position DESC LIMIT -1 OFFSET +:kept)`,
        { id, repo: encodeText(repo), kept: LIMITS.keptVerifications - 1 },
      );
    });
  }

  remove(id: string): void {
    this.db.run("DELETE FROM verifications WHERE verification_id = :id", { id });
  }

  get(id: string): VerificationRecord | undefined {
    return this.#read("WHERE verification_id = :id", { id })[0];
  }

  /** Oldest first. */
  unfinished(repo: string): VerificationRecord[] {
    return this.#read("WHERE repo = :repo AND finished = 0 ORDER BY position", { repo: encodeText(repo) });
  }

  /** Newest first, starting after the verification `after`. Empty text stands for no filter. */
  find({ repo = "", after = "" }, limit: number): VerificationRecord[] {
    return this.#read(
      `WHERE (:repo = '' OR repo = :repo)
         AND (:after = '' OR position < (SELECT position FROM verifications WHERE verification_id = :after))
       ORDER BY position DESC LIMIT +:limit`,
      { repo: encodeText(repo), after, limit },
    );
  }

  #read(clauses: string, bindings: Bindings): VerificationRecord[] {
    const rows = this.db.all<{ value: string }>(`SELECT value FROM verifications ${clauses}`, bindings);
    return rows.map(({ value }) => JSON.parse(value));
  }
}
