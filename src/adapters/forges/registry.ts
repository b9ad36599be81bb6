import type { Forge, ForgeKind, ForgeSettings } from "../../model/forge.js";

/** A client library is loaded only when a repository needs it. */
const CLIENTS: Record<ForgeKind, () => Promise<new (settings: ForgeSettings) => Forge>> = {
  github: async () => (await import("./github.js")).GitHubForge,
  gitlab: async () => (await import("./gitlab.js")).GitLabForge,
  gitea: async () => (await import("./gitea.js")).GiteaForge,
};

export async function createForge(settings: ForgeSettings): Promise<Forge> {
  const Client = await CLIENTS[settings.kind]();
  return new Client(settings);
}
