import { z } from "zod";
import type { Api } from "../../base/api-client.js";
import { LIMITS } from "../../model/limits.js";
import type { Answer } from "./answer.js";
import type { Workplace } from "./workplace.js";

interface Definition<Input> {
  name: string;
  description: string;
  /** It changes no task and no repository; a check is still recorded in the history. */
  readOnly: boolean;
  run(input: Input, api: Api, workplace?: Workplace): Promise<Answer>;
}

export interface Tool extends Definition<Record<string, unknown>> {
  input: z.ZodObject;
}

export const Name = z.string().min(1).max(LIMITS.idLength);
export const Branch = z.string().min(1).max(LIMITS.refLength);
export const Files = z.array(z.string().min(1)).max(LIMITS.filesPerTask);

const repo = Name.optional().describe("The repository's name; needed only when several are served");

/** Unknown keys are refused, since a misspelt one would otherwise read as "clean". */
export function tool<Shape extends z.ZodRawShape>(
  definition: Definition<z.infer<z.ZodObject<Shape>>> & { input: Shape },
): Tool {
  return { ...definition, input: z.strictObject({ ...definition.input, repo }) } as Tool;
}
