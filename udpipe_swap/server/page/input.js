// The one input: the text box, which shows either what was typed or the file that was chosen.
import { byId } from "./elements.js";

const box = byId("text");
let file;
// What the box held before a file took its place.
let typed = "";

function showFile(chosen) {
  file = chosen;
  byId("chosen").hidden = !file;
  byId("chosen").querySelector("bdi").textContent = file?.name ?? "";
  box.placeholder = file ? `The input is the file ${file.name}. Type here to replace it.` : "";
}

// Such bytes are next to never meant as anything else.
function isPlainlyUnicode(bytes) {
  const [first, second] = new Uint8Array(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).length < bytes.byteLength;
  } catch {
    return first + second === 0xff + 0xfe;
  }
}

export function currentInput() {
  if (!file) return { name: "the text box", isEmpty: !box.value, fields: { data: box.value } };
  const { value: encoding, selectedOptions } = byId("encoding");
  const name = `the file ${file.name}${encoding ? ` in ${selectedOptions[0].text}` : ""}`;
  return { name, file: file.name, fields: { data: file.bytes, encoding, echo: true } };
}

// The file's own bytes stay the input, since a text box rewrites line ends.
export function echo(text) {
  if (file) box.value = text;
}

export function watchInput({ onEdit, onFile, onError }) {
  box.oninput = () => {
    showFile(undefined);
    onEdit();
  };
  byId("remove").onclick = () => {
    box.value = typed;
    box.oninput();
    box.focus();
  };
  byId("encoding").onchange = () => file && onFile();
  byId("file").onchange = async () => {
    const [chosen] = byId("file").files;
    if (!chosen) return;
    // Emptied, it reports the same file again when that has been saved anew.
    byId("file").value = "";
    if (!file) typed = box.value;
    box.value = "";
    const own = { name: chosen.name, bytes: chosen };
    showFile(own);
    onEdit();
    try {
      own.bytes = await chosen.arrayBuffer();
    } catch {
      if (file === own) onError(`${chosen.name} cannot be read. Choose it again.`);
      return;
    }
    if (file !== own) return;
    if (isPlainlyUnicode(own.bytes)) byId("encoding").value = "";
    onFile();
  };
}
