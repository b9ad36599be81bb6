/** What other folders use of the config readers. */
export { nameOf as itemName } from "./config/items.js";
export { parseEnv, parseIni, parseProperties } from "./config/lines.js";
export type { ConfigEntry, ConfigSetting } from "./config/settings.js";
export { isConfig, isYaml, keyText, parseConfig, readSettings, trackSettings } from "./config/settings.js";
export { parseTomlWithRepeats } from "./config/toml.js";
export type { ConfigDocument, ConfigNode } from "./config/tree.js";
