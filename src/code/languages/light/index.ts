import type { LightLanguage } from "../../light/language.js";
import { c } from "./c.js";
import { cpp } from "./cpp.js";
import { csharp } from "./csharp.js";
import { kotlin } from "./kotlin.js";
import { php } from "./php.js";
import { ruby } from "./ruby.js";

export const LIGHT_LANGUAGES: LightLanguage[] = [csharp, ruby, php, kotlin, c, cpp];
