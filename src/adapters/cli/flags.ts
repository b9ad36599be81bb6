import { type Command, InvalidArgumentError, Option } from "commander";
import { type Flags, flagOf, SETTING_ROWS } from "../../config.js";

/** Commander gets no defaults, because a flag that is left out must give way to the variable and the file. */
export function addSettingFlags(command: Command, only?: (keyof Flags)[]): Command {
  for (const [key, setting] of SETTING_ROWS.filter(([key]) => only?.includes(key) ?? true)) {
    const help = setting.default ? `${setting.help} (default: ${setting.default})` : setting.help;
    const value = setting.bare ? `[${setting.value}]` : `<${setting.value}>`;
    const option = new Option(`${flagOf(key)} ${value}`, setting.repeatable ? `${help}; repeatable` : help);
    if (setting.bare) option.preset(setting.bare);
    if (setting.repeatable) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
    command.addOption(option);
  }
  if (only) return command;
  return command.addHelpText(
    "after",
    "\nEach flag is also a variable (DECONFLICT_DATA_DIR) and a YAML key (data_dir).",
  );
}

export function flagsOf(command: Command): Flags {
  const given = (key: string) => command.getOptionValue(new Option(flagOf(key)).attributeName());
  return Object.fromEntries(SETTING_ROWS.map(([key]) => [key, given(key)]));
}

export function positiveCount(value: string): number {
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Expected a whole number from 1.");
}

export function withExamples(command: Command, examples: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${examples.map((line) => `  deconflict ${line}`).join("\n")}`);
}
