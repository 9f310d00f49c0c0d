// Saving a picture with its caption drawn below it.

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`;
// A line may break after a space, or after a Chinese or Japanese character and its closing punctuation.
const UNBROKEN = new RegExp(String.raw`(?:[${UNSPACED}][\p{Po}\p{Pe}ー]*|[^\s${UNSPACED}]+)\s*`, "gu");
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u;
// Small previews are enlarged to this, so that the lettering is sharp.
const LEAST_SAVED_SIDE = 800;
const LEAST_FONT_SIZE = 14;

function wrap(text, fits) {
  const graphemes = (word) => Array.from(new Intl.Segmenter().segment(word), ({ segment }) => segment);
  return text.split(/\r?\n/).flatMap((paragraph) => {
    const pieces = (paragraph.match(UNBROKEN) ?? []).flatMap((word) => (fits(word) ? word : graphemes(word)));
    const lines = [""];
    for (const piece of pieces) {
      if (fits((lines.at(-1) + piece).trimEnd())) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
    return lines.map((line) => line.trim());
  });
}

// The largest lettering that takes no more than a third of the width in height.
function setCaption(context, text, width) {
  const family = getComputedStyle(document.body).getPropertyValue("--serif");
  for (let size = width / 22; ; size *= 0.9) {
    const font = (context.font = `${size}px ${family}`);
    const lines = wrap(text, (line) => context.measureText(line).width <= width * 0.9);
    const leading = size * 1.3;
    if (lines.length * leading <= width / 3 || size <= LEAST_FONT_SIZE) return { font, lines, leading };
  }
}

// The mark tells apart captions that begin alike. Sixty characters are within every file system's 255 bytes.
function savedName(name, caption) {
  const letters = (text) => [...text.replace(/['’]/g, "").replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-")];
  const stem = letters(name.replace(/\.[^./]*$/, "")).slice(-30);
  const opening = letters(caption.toLowerCase()).slice(0, 25);
  const hash = [...(name + caption)].reduce((total, letter) => (total * 31 + letter.codePointAt(0)) % 1679609, 0);
  const parts = [stem.join(""), opening.join(""), hash.toString(36).padStart(4, "0")];
  return `${parts.join("-").replace(/-+/g, "-").replace(/^-/, "")}.jpg`;
}

async function saveWithCaption(picture, text) {
  const image = element("img", { src: picture.preview });
  await image.decode();
  const scale = Math.max(1, LEAST_SAVED_SIDE / Math.max(image.width, image.height));
  const [drawnWidth, drawnHeight] = [image.width, image.height].map((side) => Math.round(side * scale));
  const width = Math.max(drawnWidth, LEAST_SAVED_SIDE / 2);

  const canvas = element("canvas", {});
  const context = canvas.getContext("2d");
  const { font, lines, leading } = setCaption(context, text, width);
  const margin = width / 24;
  Object.assign(canvas, { width, height: drawnHeight + lines.length * leading + 2 * margin });

  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(image, (width - drawnWidth) / 2, 0, drawnWidth, drawnHeight);
  const direction = RIGHT_TO_LEFT.test(text) ? "rtl" : "ltr";
  Object.assign(context, { font, direction, fillStyle: "#1c1a17", textAlign: "center", textBaseline: "middle" });
  lines.forEach((line, row) => context.fillText(line, width / 2, drawnHeight + margin + (row + 0.5) * leading));
  canvas.toBlob((blob) => download(blob, savedName(picture.name, text)), "image/jpeg", 0.92);
}
