import { z } from "zod";
import type { FileEdit } from "../../model/edit.js";

const File = z.object({ file_path: z.string() });
const Written = File.extend({ content: z.string() });
const Replacement = z.object({
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().nullish(),
  allow_multiple: z.boolean().nullish(),
  expected_replacements: z.number().nullish(),
});
const Replacements = File.extend({ edits: z.array(Replacement) });

function replacing(path: string, change: z.infer<typeof Replacement>): FileEdit {
  const everywhere = change.replace_all || change.allow_multiple || (change.expected_replacements ?? 1) > 1;
  return { path, old_text: change.old_string, new_text: change.new_string, ...(everywhere && { replace_all: true }) };
}

export function replaceText(input: unknown): FileEdit[] {
  return [replacing(File.parse(input).file_path, Replacement.parse(input))];
}

export function replaceSeveral(input: unknown): FileEdit[] {
  const { file_path, edits } = Replacements.parse(input);
  return edits.map((change) => replacing(file_path, change));
}

export function writeWhole(input: unknown): FileEdit[] {
  const { file_path, content } = Written.parse(input);
  return [{ path: file_path, text: content }];
}

export function deleteWhole(input: unknown): FileEdit[] {
  return [{ path: File.parse(input).file_path, text: null }];
}
