// The open dialog is an entry in the browser's history, so Back closes it, and Forward or a reload opens it again.

// Resolves once the entry of a closed dialog has been left, which the browser does in its own time.
let entryLeft;

async function openChain(listed, place, view) {
  await entryLeft;
  if (!history.state?.picture) history.pushState({ picture: listed[place].picture.key, view }, "");
  return showChain(listed, place, view);
}

function noteInHistory(picture, view) {
  history.replaceState({ picture: picture.key, view }, "");
}

function followHistory() {
  const { picture: key, view } = history.state ?? {};
  const place = matches.findIndex(({ picture }) => picture.key === key);
  // The file may have been written again since, with other pictures or methods.
  if (place >= 0 && methods[view.method]) showChain(matches, place, view);
  else dialog.close();
}

dialog.addEventListener("close", () => {
  if (dialog.open || !history.state?.picture) return;
  entryLeft = new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
  history.back();
});
addEventListener("popstate", followHistory);
