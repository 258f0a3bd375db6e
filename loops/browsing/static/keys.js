// The page works without this. It adds the keyboard, and applies a filter as soon as it is chosen.
const one = selector => document.querySelector(selector);
const all = selector => [...document.querySelectorAll(selector)];

function moveThroughRows(step) {
  const rows = all(".list li a");
  const next = rows[rows.indexOf(one(".list [aria-current]")) + step];
  (next ?? one(`.pager [rel=${step > 0 ? "next" : "prev"}]`))?.click();
}

function moveThroughTurns(step) {
  const turns = all("div.turn");
  const at = turns.indexOf(document.activeElement.closest(".turn"));
  turns.at(at < 0 && step < 0 ? -1 : Math.max(at + step, 0))?.focus();
}

function correct() {
  const editor = (document.activeElement.closest(".turn") ?? document).querySelector(".correction");
  if (editor) editor.open = true;
  editor?.querySelector("textarea").focus();
}

function toggleResults() {
  const calls = all(".turn .call");
  const open = calls.some(call => !call.open);
  for (const call of calls) call.open = open;
}

const KEYS = {
  j: () => moveThroughRows(1),
  k: () => moveThroughRows(-1),
  n: () => moveThroughTurns(1),
  p: () => moveThroughTurns(-1),
  e: correct,
  o: toggleResults,
  d: () => one("[value=drop]")?.click(),
  r: () => one("[value=restore]")?.click(),
  "/": () => one("[type=search]").select(),
};

addEventListener("keydown", event => {
  const field = event.target.closest("input, textarea, select");
  const editor = event.target.closest(".correction");
  if (field && event.key === "Escape") {
    event.preventDefault();
    if (editor) editor.open = false;
    editor ? editor.closest(".turn").focus() : field.blur();
  } else if (editor && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    editor.querySelector("button").click();
  } else if (!(field || event.ctrlKey || event.metaKey || event.altKey) && KEYS[event.key]) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

for (const select of all(".filters select")) select.onchange = () => select.form.requestSubmit();
// Filters that are not set stay out of the address.
one(".filters").onformdata = ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
};
one(".list [aria-current]")?.scrollIntoView({ block: "nearest" });
one(".sides .turn")?.scrollIntoView({ block: "nearest" });
