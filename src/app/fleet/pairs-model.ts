import type { Entrant, Outcome } from "../../judge/crowd.js";
import type { Party } from "../../judge/party.js";
import type { Finding } from "../../model/finding.js";

export interface Member {
  party: Party;
  entrant: Entrant;
  /** Its index in every member's `contact`. */
  place: number;
  /** 1 for each member that it must really be merged onto. */
  contact: Uint8Array;
}

/** Two members, and what is known of them so far. An order that needs no merge has no outcome. */
export interface Couple {
  a: Member;
  b: Member;
  aFirst?: Outcome;
  bFirst?: Outcome;
  /** Not yet weighed. */
  logical?: Finding[];
}

export interface Trouble {
  /** git's answer, which no override changes. */
  conflicted: string[];
  findings: Finding[];
}

export interface Pairs {
  withBase: (Trouble & { party: Party })[];
  /** Sorted, with `a.name < b.name`. */
  pairs: (Trouble & { a: Party; b: Party })[];
  /** The search stopped at the limit. */
  truncated: boolean;
}
