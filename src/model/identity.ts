import { z } from "zod";
import { ROLES } from "./access.js";

export const Identity = z
  .object({
    name: z.string().describe("The token's name; empty when the service has no tokens"),
    role: z.enum(ROLES).describe("`reviewer` when the service has no tokens"),
  })
  .meta({ id: "Identity" });
export type Identity = z.infer<typeof Identity>;
