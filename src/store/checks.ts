import { canonicalJson, sha256 } from "../base/canonical.js";
import type { CheckRecord } from "../model/check.js";
import type { Connection } from "./connection.js";

/** Check records, which are never changed once written. */
export class CheckTable {
  readonly #db: Connection;

  constructor(db: Connection) {
    this.#db = db;
  }

  /** Returns the record's digest. */
  insert(record: CheckRecord, requestKey: string, fingerprint: string): string {
    const text = canonicalJson(record);
    this.#db.run(
      `INSERT INTO checks (check_id, request_key, fingerprint, record)
       VALUES (:checkId, :requestKey, :fingerprint, :text)`,
      { checkId: record.check_id, requestKey, fingerprint, text },
    );
    return sha256(text);
  }

  newest(requestKey: string): { check_id: string; fingerprint: string } | undefined {
    return this.#db.get(
      "SELECT check_id, fingerprint FROM checks WHERE request_key = :requestKey ORDER BY position DESC LIMIT 1",
      { requestKey },
    );
  }

  get(checkId: string): CheckRecord | undefined {
    const text = this.#text(checkId);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** The digest of the record as it is stored now. */
  digest(checkId: string): string | undefined {
    const text = this.#text(checkId);
    return text === undefined ? undefined : sha256(text);
  }

  #text(checkId: string): string | undefined {
    return this.#db.get<{ record: string }>("SELECT record FROM checks WHERE check_id = :checkId", { checkId })?.record;
  }
}
