import { wordsOf } from "./contradictions/keys.js";

export const MASK = "***";

const SECRET_WORD =
  /passw(or)?d|passphrase|secret|credential|tokens?$|^(db|pg|my?sql|smtp|admin|root)pass$|^(pass|pwd?|pin|salt|pepper|dsn|auth|authorization|bearer|cookie|webhook)$|^(api|access|private|signing|master|encryption|license)?keys?$/;

const SECRET_LOOKS = [
  /:\/\/[^\s/]*@|:\/\/[^\s:/]*:[^\s@]{1,200}@|\w:[^\s@]{1,200}@\w/,
  /(passw(or)?d|pwd|secret|token|key|sig(nature)?)["']?\s?[=:]/i,
  /\b([sprw]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|whsec_|npm_|hf_|AKIA|ASIA|AIza|eyJ)[\w-]{6}/,
  /-----BEGIN|\b(Bearer|Basic) \S/,
];

/** A long unbroken run that mixes letters and digits, or switches case too often to be words. */
function looksRandom(text: string): boolean {
  const runs = text.match(/[A-Za-z\d+/]{16,}/g) ?? [];
  const mixed = (run: string) => (/\d/.test(run) && /[a-z]/i.test(run)) || wordsOf(run).length > run.length / 4;
  return runs.some(mixed) || /[\da-f]{8}(-[\da-f]{4}){3}-/i.test(text);
}

export const namesSecret = (text: string): boolean => wordsOf(text).some((word) => SECRET_WORD.test(word));

export const looksSecret = (text: string): boolean => looksRandom(text) || SECRET_LOOKS.some((look) => look.test(text));

const STRING = /(["'`])((?:\\.|(?!\1).)*)\1/g;

/** A line of code with every string masked that looks secret, or that follows a name which says so. */
export function maskStrings(line: string): string {
  return line.replace(STRING, (whole, quote: string, content: string, at: number) => {
    const name =
      /([\w-]+)["']?(?:\s*:\s*[\w&]+|\s+string)?\s*[:=]\s*(?:\([^()]*)?$/.exec(
        line.slice(Math.max(0, at - 80), at),
      )?.[1] ?? "";
    return content !== "" && (namesSecret(name) || looksSecret(content)) ? quote + MASK + quote : whole;
  });
}

/** Quoted lines of any file, with their secrets masked. Masking them again changes nothing. */
export function maskSecrets(_path: string, text: string): string {
  return text.split("\n").map(maskStrings).join("\n");
}
