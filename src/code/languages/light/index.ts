import type { LightLanguage } from "../../light/language.js";
import { c } from "./c.js";
import { cpp } from "./cpp.js";
import { csharp } from "./csharp.js";
import { kotlin } from "./kotlin.js";
import { php } from "./php.js";
import { ruby } from "./ruby.js";

/**
 * - Not reported: a name that the side which removed it still uses, or that a macro or a Ruby symbol spells; an
 *   override; a member of a class with dynamic members or a new base; a one-word member, in a file that never names its
 *   class.
 * - Missed: a PHP import added twice, and a C# attribute used without its `Attribute`. In Ruby and C++, a move between
 *   namespaces is seen only by qualified uses.
 * - In C# and Kotlin, an unimported type that goes with no successor is medium, since the standard library may have one
 *   of that name.
 */
export const LIGHT_LANGUAGES: LightLanguage[] = [csharp, ruby, php, kotlin, c, cpp];
