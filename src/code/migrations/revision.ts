/** Another migration. Some tools name its app too. */
export interface RevisionLink {
  app?: string;
  id: string;
}

/** What a migration says of its place in the graph. */
export interface Revision {
  /** The id that it declares. Without one, it goes by the name of its file. */
  declaredId?: string;
  /** How its tool mends a fork. */
  remedy: string;
  parents: RevisionLink[];
  children: RevisionLink[];
  replaces: RevisionLink[];
  /** It begins a branch on purpose. */
  labelled: boolean;
  /** Where it names its parents. */
  line: number;
}

/** How a language's migration tools write a graph. */
export interface MigrationReader {
  /** The folder of the graph that a file may belong to. */
  graphFolderOf(path: string): string | undefined;
  readRevision(text: string): Revision | undefined;
}
