import { manifestAt } from "../../code/languages/typescript/manifests.js";
import { readTsconfig, type Tsconfig } from "./configs.js";
import { isTsconfig } from "./paths.js";
import { rootFilesOf } from "./root-files.js";
import { isWithin, type SourceTree } from "./source-tree.js";

export interface TsProject extends Tsconfig {
  roots: string[];
  /** The roots that are checked under this project's options. A file has one owner, however many include it. */
  owned: string[];
}

/** Every `tsconfig.json` and what it refers to, and the configs with other names. */
export async function findProjects(tree: SourceTree): Promise<TsProject[]> {
  const named = tree.paths.filter(isTsconfig);
  await tree.load([...named, ...tree.packages.filesNamed("package.json")]);
  const seen = new Set<string>();
  const configs: Tsconfig[] = [];
  const visit = async (path: string) => {
    if (seen.has(path)) return;
    seen.add(path);
    const config = await readTsconfig(tree, path);
    for (const reference of config.references) await visit(reference);
    configs.push(config);
  };
  for (const path of tree.packages.filesNamed("tsconfig.json")) await visit(path);
  const usual = new Set(seen);
  for (const path of named) await visit(path);

  const bases = new Set(configs.flatMap((config) => config.bases));
  const isOnlyBase = ({ path }: Tsconfig) => {
    const { files, include } = manifestAt(tree.packages, path);
    return !usual.has(path) && bases.has(path) && !files && !include;
  };
  const projects = configs
    .filter((config) => !isOnlyBase(config))
    .map((config): TsProject => ({ ...config, roots: rootFilesOf(tree, config), owned: [] }));
  assignOwners(projects, usual);
  // Those at the top tend to be the largest, and are best started first.
  const depthOf = ({ path }: TsProject) => path.split("/").length;
  return projects.sort((a, b) => depthOf(a) - depthOf(b));
}

/** As in an editor, a file belongs to the nearest project above it. */
function assignOwners(projects: TsProject[], usual: Set<string>): void {
  const owners = new Map<string, { project: TsProject; claim: number }>();
  for (const project of projects) {
    for (const path of project.roots) {
      const nearness = isWithin(project.folder, path) ? project.folder.length + 1 : 0;
      const claim = nearness + (usual.has(project.path) ? 2 ** 20 : 0);
      if (claim > (owners.get(path)?.claim ?? -1)) owners.set(path, { project, claim });
    }
  }
  for (const [path, { project }] of owners) project.owned.push(path);
}
