// Finding pictures by their names, captions and chains, best match first.

const EXCERPT_MARGIN = 50;
// How well a text matches a pattern: less is better.
const [WHOLE_WORD, WORD_START, WITHIN_WORD, NO_MATCH] = [0, 1, 2, 100];
const ACCENTS = String.raw`[\u0300-\u036f]`;
const WORD_END = /[\p{L}\p{M}\p{N}]$/u;
const WORD_GOES_ON = /^[\p{L}\p{M}\p{N}]/u;

// Of the search that the list shows.
let patterns = [];

// Parts Latin and Greek letters from their accents. In other scripts a mark makes another letter.
function decomposed(text) {
  return text.normalize().replace(/[\u00c0-\u024f\u0370-\u03ff\u1e00-\u1fff]/g, (letter) => letter.normalize("NFD"));
}

// One pattern for each word or "quoted phrase"; a picture must match them all.
function searchPatterns(query) {
  const plain = decomposed(query).replace(new RegExp(ACCENTS, "g"), "");
  return Array.from(plain.matchAll(/["“]([^"“”]+)["”]?|([^\s"“”]+)/g), ([, phrase, word]) => {
    // Phones type curly apostrophes, and models write both kinds.
    const literal = (letter) => letter.replace(/[\\^$.*+?()[\]{}|]/, "\\$&").replace(/['’]/, "['’]");
    return new RegExp(Array.from(phrase ?? word, (letter) => `${literal(letter)}${ACCENTS}*`).join(""), "giu");
  });
}

// The text must be decomposed.
function bestMatch(pattern, text) {
  let best = { grade: NO_MATCH };
  if (text.search(pattern) < 0) return best;
  for (const { index, 0: found } of text.matchAll(pattern)) {
    const end = index + found.length;
    const goesOn = WORD_GOES_ON.test(text.slice(end, end + 2));
    const isWithin = WORD_END.test(text.slice(Math.max(0, index - 2), index));
    const grade = isWithin ? WITHIN_WORD : goesOn ? WORD_START : WHOLE_WORD;
    if (grade < best.grade) best = { grade, index, end };
  }
  return best;
}

// Each text that is searched. One that has a `step` is not on the card.
function* textsOf(picture, chains, shownMethods) {
  for (const method of shownMethods) {
    for (const text of Object.values(picture.captions[method] ?? {})) yield { text, method };
  }
  yield* [{ text: picture.name }, { text: picture.failure }];
  for (const method of shownMethods) {
    const { scene, lists, runnersUp, failures } = chains[method];
    for (const [text] of runnersUp) yield { text, method, step: "Runner-up", runnerUp: text };
    for (const { name, text } of scene) yield { text, method, step: titleOf(name) };
    for (const { name, texts } of lists) for (const text of texts) yield { text, method, step: titleOf(name) };
    for (const text of failures) yield { text, method, step: "Failure" };
  }
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const leastBy = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best), items[0]);

// Null unless the picture matches. `hit` is the caption or step that matched best, if any did.
function search(picture, chains, shownMethods) {
  if (!patterns.length) return { picture, cost: 0 };
  const found = [];
  for (const entry of textsOf(picture, chains, shownMethods)) {
    if (!entry.text || veiled.has(entry.text)) continue;
    const text = decomposed(entry.text);
    // At an equal grade, what the card shows comes first.
    const costs = patterns.map((pattern) => bestMatch(pattern, text).grade + (entry.step ? 0.5 : 0));
    if (Math.min(...costs) < NO_MATCH) found.push({ ...entry, costs });
  }
  const best = patterns.map((_, index) => leastBy(found, ({ costs }) => costs[index]));
  const least = best.map((entry, index) => entry?.costs[index] ?? NO_MATCH);
  if (Math.max(...least) >= NO_MATCH) return null;
  const unseen = best.findIndex(({ step }) => step);
  const rivals = found.filter(({ method, step, costs }) =>
    unseen < 0 ? method !== undefined && !step : costs[unseen] === least[unseen],
  );
  // Of texts that match equally, that of the method which has most of the other words.
  const costOfMethod = everyMethod.map((method) => {
    const own = found.filter((entry) => entry.method === method);
    return sum(patterns.map((_, index) => Math.min(...own.map(({ costs }) => costs[index]))));
  });
  const closest = Math.min(...rivals.map(({ costs }) => sum(costs)));
  const hit = leastBy(rivals.filter(({ costs }) => sum(costs) === closest), ({ method }) => costOfMethod[method]);
  return { picture, cost: sum(least), hit: hit && { ...hit, pattern: patterns[unseen] } };
}

// The text as nodes, with what the search found in it marked.
function markFound(whole) {
  const text = decomposed(whole);
  const found = patterns.flatMap((pattern) => [...text.matchAll(pattern)]).sort((a, b) => a.index - b.index);
  if (!found.length) return [whole];
  const nodes = [];
  let done = 0;
  for (const { index, 0: match } of found) {
    const [start, end] = [Math.max(index, done), index + match.length];
    if (end <= done) continue;
    nodes.push(text.slice(done, start).normalize(), element("mark", { className: "found" }, text.slice(start, end).normalize()));
    done = end;
  }
  return [...nodes, text.slice(done).normalize()];
}

function excerpt(hit) {
  const text = decomposed(hit.text);
  const { index, end } = bestMatch(hit.pattern, text);
  const [before, after] = [[...text.slice(0, index).normalize()], [...text.slice(end).normalize()]];
  const near = [...before.slice(-EXCERPT_MARGIN), text.slice(index, end), ...after.slice(0, EXCERPT_MARGIN)];
  return [before.length > EXCERPT_MARGIN && "…", ...markFound(near.join("")), after.length > EXCERPT_MARGIN && "…"];
}
