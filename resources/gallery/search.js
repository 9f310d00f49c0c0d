// Finding pictures by their names, captions and chains.

const EXCERPT_MARGIN = 50;

// One pattern for each word or "quoted phrase"; a picture must match them all.
function searchPatterns(query) {
  return Array.from(query.normalize().matchAll(/["“]([^"“”]+)["”]?|([^\s"“”]+)/g), ([, phrase, word]) => {
    const literal = (phrase ?? word).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    // Phones type curly apostrophes, and models write both kinds.
    return new RegExp(literal.replace(/['’]/g, "['’]"), "iu");
  });
}

function cardTexts(picture, shownMethods) {
  const captions = shownMethods.flatMap((index) => Object.values(picture.captions[index] ?? {}));
  // macOS may store a name's accents as separate characters.
  return [picture.name.normalize(), picture.failure, ...captions].filter((text) => text && !veiled.has(text));
}

// Each text of the chains, with its step and its method.
function* chainTexts(chains, shownMethods) {
  for (const method of shownMethods) {
    for (const { name, text } of chains[method].scene) yield [titleOf(name), text, method];
    for (const { name, texts } of chains[method].lists) for (const text of texts) yield [titleOf(name), text, method];
    for (const [text] of chains[method].runnersUp) yield ["Runner-up", text, method];
    for (const text of chains[method].failures) yield ["Failure", text, method];
  }
}

function findInChain(pattern, texts) {
  for (const [step, text, method] of texts) {
    const match = text && !veiled.has(text) && pattern.exec(text);
    if (match) return { step, match, method };
  }
  return null;
}

// Null unless the picture matches. `hit` is where it did, if the card would not show that.
function search(picture, chains, shownMethods, patterns) {
  const onCard = cardTexts(picture, shownMethods);
  const hits = patterns
    .filter((pattern) => !onCard.some((text) => pattern.test(text)))
    .map((pattern) => findInChain(pattern, chainTexts(chains, shownMethods)));
  return hits.includes(null) ? null : { picture, hit: hits[0] };
}

function excerpt({ input, index, 0: found }) {
  const [before, after] = [[...input.slice(0, index)], [...input.slice(index + found.length)]];
  return [
    before.length > EXCERPT_MARGIN && "…",
    before.slice(-EXCERPT_MARGIN).join(""),
    element("b", {}, found),
    after.slice(0, EXCERPT_MARGIN).join(""),
    after.length > EXCERPT_MARGIN && "…",
  ];
}
