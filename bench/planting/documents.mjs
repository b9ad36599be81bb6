const NUMBERED =
  /^((?:.*\/)?(?:adrs?|decisions|rfcs?|text|specs|proposals)\/\D{0,4})(\d{3,4})-[^/]+(\/spec\.md|\.md)$/i;

/** Each side copies a real document to the number after the last of its series. */
function targets({ files }) {
  const numbered = files.map(({ path, text }) => [text, ...NUMBERED.exec(path)]);
  return numbered.map(([text, path, start, written, end]) => {
    const last = Math.max(...numbered.filter((each) => each[2] === start).map((each) => Number(each[3])));
    const next = String(last + 1).padStart(written.length, "0");
    const [a, b] = ["first", "second"].map((title) => [{ path: `${start}${next}-${title}${end}`, text }]);
    return [() => ({ about: `two copies of ${path}`, usedIn: b[0].path, a, b })];
  });
}

export const documents = {
  reads: (path) => NUMBERED.test(path),
  kinds: { document_number: { rule: "number_clash", targets } },
};
