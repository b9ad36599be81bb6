/** Apart from the registry, so that parsing a command line loads no format. */
export const FORMAT_NAMES = ["text", "json", "github", "sarif", "markdown"] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];
