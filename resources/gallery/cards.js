// The list of pictures. Only one page of it is in the document at a time.

const PAGE_SIZE = 24;

let shownMethods = everyMethod;
let matches = [];

const hasFailed = (picture) => picture.failure || shownMethods.some((index) => picture.captions[index]?.failure);

function card({ picture, hit }, place) {
  const opens = (method) => () => showChain(matches.map((match) => match.picture), place, method);
  const [only] = shownMethods;
  const comparing = shownMethods.length > 1;
  const captioned = !picture.failure || shownMethods.some((index) => picture.captions[index]?.text);
  const unveils = (method, row) => (event) => {
    veiled.delete(picture.captions[method].text);
    const redrawn = card({ picture, hit }, place);
    event.currentTarget.closest(".card").replaceWith(redrawn);
    redrawn.querySelectorAll(".caption-row")[row].focus();
  };
  const isVeiled = shownMethods.map((index) => veiled.has(picture.captions[index]?.text));
  const captions = shownMethods.map((index, row) =>
    element(
      "button",
      { className: "caption-row", onclick: isVeiled[row] ? unveils(index, row) : opens(index) },
      comparing && element("span", { className: methods[index].biased ? "label biased" : "label" }, methods[index].label),
      captionText(picture.captions[index]),
    ),
  );
  const text = !comparing && !isVeiled[0] && picture.captions[only]?.text;
  // Unless a caption says which, open the method that has most to show.
  const fullest = shownMethods.findLast((index) => methods[index].biased) ?? only;
  const actions = [
    element("button", { className: "link", onclick: opens(fullest) }, "Why?"),
    text && picture.preview && saveButton(picture, text),
  ];
  return element(
    "article",
    { className: "card", ariaLabel: picture.name },
    picture.preview
      ? element("div", { className: "frame", onclick: opens(fullest) }, previewImage(picture))
      : element("div", { className: "frame unread" }, failureNote(picture.failure)),
    element(
      "div",
      { className: "captions" },
      captioned && captions,
      hit && element("button", { className: "hit", onclick: opens(hit.method) }, `${hit.step}: `, excerpt(hit.match)),
    ),
    element("footer", {}, element("bdi", { title: picture.name }, picture.name), captioned && actions),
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
  const failed = pictures.filter(hasFailed).length;
  fill("page", Array.from({ length: pages }, (_, page) => new Option(`Page ${page + 1} of ${pages}`)));
  fill("count", matches.length < pictures.length && `${matches.length} of ${pictures.length}`);
  fill("failed-only", `${failed} failed`);
  byId("failed-only").hidden = !failed && byId("failed-only").ariaPressed === "false";
  byId("pages").hidden = pages < 2;
  byId("nothing").hidden = matches.length > 0;
  showPage(0);
}

async function applyFilters() {
  const chains = await chainsReady;
  const method = byId("shown-method").value;
  shownMethods = method ? [Number(method)] : everyMethod;
  const patterns = searchPatterns(byId("query").value);
  const pool = byId("failed-only").ariaPressed === "true" ? pictures.filter(hasFailed) : pictures;
  list(pool.flatMap((picture) => search(picture, chains.get(picture), shownMethods, patterns) ?? []));
  // The toolbar follows the reader down the page, but new results are read from their top.
  if (byId("pictures").getBoundingClientRect().top < 0) byId("pictures").scrollIntoView();
}

let typing;
byId("query").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(applyFilters, 120);
};
byId("shown-method").onchange = applyFilters;
byId("failed-only").onclick = ({ target }) => {
  target.ariaPressed = String(target.ariaPressed === "false");
  applyFilters();
};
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
