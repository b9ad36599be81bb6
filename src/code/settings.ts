/** What other folders use of the config readers. */
export type { Entry, Setting } from "./config/settings.js";
export { isConfig, keyText, parseConfig, readSettings, trackSettings } from "./config/settings.js";
export type { ConfigNode } from "./config/tree.js";
