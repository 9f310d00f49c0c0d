// The list of pictures. Only one page of it is in the document at a time.

const PAGE_SIZE = 24;

let shownMethods = everyMethod;
let matches = [];

const hasFailed = (picture) => picture.failure || shownMethods.some((index) => picture.captions[index]?.failure);
const FILTERS = { "failed-only": hasFailed, "edited-only": isEdited };

function card(match, place) {
  const { picture, hit } = match;
  const opens = (view) => () => openChain(matches, place, view);
  const [only] = shownMethods;
  const comparing = shownMethods.length > 1;
  const captioned = !picture.failure || shownMethods.some((index) => picture.captions[index]?.text);
  const unveils = (method, row) => (event) => {
    veiled.delete(picture.captions[method].text);
    const redrawn = card(match, place);
    event.currentTarget.closest(".card").replaceWith(redrawn);
    redrawn.querySelectorAll(".caption-row")[row].focus();
  };
  const isVeiled = shownMethods.map((index) => veiled.has(picture.captions[index]?.text));
  const captions = shownMethods.map((index, row) =>
    element(
      "button",
      { className: "caption-row", onclick: isVeiled[row] ? unveils(index, row) : opens({ method: index }) },
      comparing && element("span", { className: "label" }, methods[index].label),
      captionText(picture.captions[index]),
    ),
  );
  const text = !comparing && (hit?.runnerUp ?? (!isVeiled[0] && picture.captions[only]?.text));
  // Unless the search says which, open the method that has most to show.
  const explains = opens(viewOf(match, shownMethods.findLast((index) => methods[index].biased) ?? only));
  const actions = [
    element("button", { className: "link", onclick: explains }, "Why?"),
    text && picture.preview && saveButton(picture, text),
  ];
  return element(
    "article",
    { className: "card", ariaLabel: picture.name },
    picture.preview
      ? element("div", { className: "frame", onclick: explains }, previewImage(picture))
      : element("div", { className: "frame unread" }, failureNote(picture.failure)),
    element(
      "div",
      { className: "captions" },
      captioned && captions,
      hit?.step &&
        element(
          "button",
          { className: "hit", onclick: explains },
          comparing && `${methods[hit.method].label} · `,
          `${hit.step}: `,
          excerpt(hit),
        ),
    ),
    element(
      "footer",
      {},
      element("bdi", { title: picture.name }, markFound(picture.name)),
      editedTag(picture),
      captioned && actions,
    ),
  );
}

function showPage(page) {
  const first = page * PAGE_SIZE;
  fill("cards", matches.slice(first, first + PAGE_SIZE).map((match, index) => card(match, first + index)));
  byId("cards").className = shownMethods.length > 1 ? "rows" : "grid";
  byId("page").selectedIndex = page;
  byId("previous-page").disabled = page === 0;
  byId("next-page").disabled = first + PAGE_SIZE >= matches.length;
}

function turnTo(page) {
  showPage(page);
  byId("pictures").scrollIntoView();
  byId("cards").querySelector("button")?.focus({ preventScroll: true });
}

function list(found) {
  matches = found;
  const pages = Math.ceil(matches.length / PAGE_SIZE);
  fill("page", Array.from({ length: pages }, (_, page) => new Option(`Page ${page + 1} of ${pages}`)));
  fill("count", matches.length < pictures.length && `${matches.length} of ${pictures.length}`);
  labelFilter("failed-only", pictures.filter(hasFailed).length, "failed");
  markEdited();
  byId("pages").hidden = pages < 2;
  byId("nothing").hidden = matches.length > 0;
  showPage(0);
}

let typing;

async function applyFilters() {
  clearTimeout(typing);
  const chains = await chainsReady;
  const method = byId("shown-method").value;
  shownMethods = method ? [Number(method)] : everyMethod;
  patterns = searchPatterns(byId("query").value);
  const tests = Object.keys(FILTERS).filter((id) => byId(id).ariaPressed === "true").map((id) => FILTERS[id]);
  const pool = pictures.filter((picture) => tests.every((passes) => passes(picture)));
  const found = pool.flatMap((picture) => search(picture, chains.get(picture), shownMethods) ?? []);
  list(found.sort((a, b) => a.cost - b.cost));
  // The toolbar follows the reader down the page, but new results are read from their top.
  if (byId("pictures").getBoundingClientRect().top < 0) byId("pictures").scrollIntoView();
}

byId("query").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(applyFilters, 120);
};
byId("shown-method").onchange = applyFilters;
for (const id of Object.keys(FILTERS)) {
  byId(id).onclick = ({ target }) => {
    target.ariaPressed = String(target.ariaPressed === "false");
    applyFilters();
  };
}
byId("unveil").onclick = ({ target }) => {
  veiled.clear();
  target.hidden = true;
  showPage(byId("page").selectedIndex);
  if (byId("query").value) applyFilters();
};
byId("page").onchange = ({ target }) => turnTo(target.selectedIndex);
byId("previous-page").onclick = () => turnTo(byId("page").selectedIndex - 1);
byId("next-page").onclick = () => turnTo(byId("page").selectedIndex + 1);

list(pictures.map((picture) => ({ picture })));
followHistory();
