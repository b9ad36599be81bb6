import Database from "better-sqlite3";
import { DeconflictError, failed, messageOf } from "../model/errors.js";
import type { PullRequest, WrittenReport } from "../model/forge.js";
import type { Clock } from "../model/settings.js";
import type { Lease, Task, TaskStatus } from "../model/task.js";
import type { TaskBranch, WorkRecord } from "../model/work.js";
import { ArchivedScanTable } from "./archived-scans.js";
import { BlockTable } from "./blocks.js";
import { censusOf, type RepoCensus } from "./census.js";
import { CheckTable } from "./checks.js";
import { ConflictTable } from "./conflicts.js";
import { Connection } from "./connection.js";
import { CursorTable } from "./cursors.js";
import { CutTable } from "./cuts.js";
import { EventTable } from "./events.js";
import { HandoffTable } from "./handoffs.js";
import { KeyedTable } from "./keyed.js";
import { migrate } from "./migrate.js";
import { ScanTable } from "./scans.js";
import { VerificationTable } from "./verifications.js";

export class Store {
  readonly events: EventTable;
  readonly checks: CheckTable;
  readonly conflicts: ConflictTable;
  readonly tasks: KeyedTable<Task>;
  readonly leases: KeyedTable<Lease>;
  readonly marks: KeyedTable<TaskStatus>;
  readonly branches: KeyedTable<TaskBranch>;
  readonly work: KeyedTable<WorkRecord>;
  readonly pulls: KeyedTable<PullRequest>;
  readonly reports: KeyedTable<WrittenReport>;
  readonly scans: ScanTable;
  readonly archivedScans: ArchivedScanTable;
  readonly blocks: BlockTable;
  readonly handoffs: HandoffTable;
  readonly verifications: VerificationTable;
  readonly cursors: CursorTable;
  readonly cuts: CutTable;
  readonly #connection: Connection;

  constructor(connection: Connection, clock: Clock) {
    this.#connection = connection;
    this.cuts = new CutTable(connection);
    this.events = new EventTable(connection, this.cuts, clock);
    this.checks = new CheckTable(connection);
    this.conflicts = new ConflictTable(connection);
    this.tasks = new KeyedTable(connection, "tasks");
    this.leases = new KeyedTable(connection, "leases");
    this.marks = new KeyedTable(connection, "completion_marks");
    this.branches = new KeyedTable(connection, "task_branches");
    this.work = new KeyedTable(connection, "work");
    this.pulls = new KeyedTable(connection, "pull_requests");
    this.reports = new KeyedTable(connection, "forge_reports");
    this.scans = new ScanTable(connection);
    this.archivedScans = new ArchivedScanTable(connection);
    this.blocks = new BlockTable(connection);
    this.handoffs = new HandoffTable(connection);
    this.verifications = new VerificationTable(connection);
    this.cursors = new CursorTable(connection);
  }

  /** Commits everything that the synchronous `work` writes, or nothing if it throws. It may be nested. */
  transaction<T>(work: () => T): T {
    return this.#connection.transaction(work);
  }

  census(repo: string): RepoCensus {
    return censusOf(this.#connection, repo);
  }

  /** Throws when the database cannot be read. */
  ping(): void {
    this.events.head();
  }

  close(): void {
    this.#connection.close();
  }
}

/** Opens the database, creating or upgrading it as needed. Every failure is a `startup` error. */
export function openStore(file: string, clock: Clock): Store {
  let database: Database.Database | undefined;
  try {
    database = new Database(file);
    database.pragma("journal_mode = WAL");
    // An answered request must survive a power cut, and NORMAL would not sync each commit.
    database.pragma("synchronous = FULL");
    database.pragma("foreign_keys = ON");
    // In KiB. The system caches the file too, and a larger cache only fills with history that nobody is reading.
    database.pragma("cache_size = -2048");
    // Statements would otherwise journal to a temporary file.
    database.pragma("temp_store = MEMORY");
    migrate(database);
    return new Store(new Connection(database), clock);
  } catch (error) {
    database?.close();
    if (failed(error)) throw error;
    throw new DeconflictError("startup", `cannot open the database ${file}: ${messageOf(error)}`, {
      hint: "check the file and its folder, or choose another --data-dir",
      cause: error,
    });
  }
}
