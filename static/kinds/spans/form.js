// Marking spans: select words, and give them a label.
import { DIGITS, element, format, onKey, parts, subject } from "../../dom.js";
import { Editor } from "./editor.js";
import { moveByKey, takeSelection, watchPointer } from "./input.js";
import { Text, shorten } from "./text.js";
import { TextView } from "./view.js";

const KEYS = [...DIGITS, ..."qwertyuiop"];
const COLOURS = 8;
const LONGEST_QUOTE = 60;
// These last from task to task. With a `held` label, whatever the mouse selects gets it at once.
let held = null, snaps = null;

export function mount(root, { items: [item], settings, draft, changed, signal }) {
  const page = parts(root), { labels } = settings;
  page.subject.append(...subject(item, `:not([data-column="${CSS.escape(settings.column)}"])`));
  const text = new Text(String(item.data[settings.column] ?? ""));
  const colourOf = (label) => Math.max(labels.indexOf(label), 0) % COLOURS;
  const view = new TextView(page.text, text, colourOf);
  const editor = new Editor(text, text.fromAnswer(draft?.spans ?? item.prefilled ?? []), settings.overlap, update);
  const prefilled = item.prefilled && JSON.stringify(new Editor(text, text.fromAnswer(item.prefilled)).spans);
  const isUnchecked = () => JSON.stringify(editor.spans) === prefilled;
  const buttons = labels.map((label, index) => {
    const key = KEYS[index] && element("kbd", { "aria-hidden": "true" }, KEYS[index].toUpperCase());
    const onclick = (event) => event.detail > 1 || chooseLabel(label, event.pointerType === "touch");
    return element("button", { type: "button", class: `small dot c${colourOf(label)}`, onclick }, element("bdi", {}, label), key);
  });
  page.labels.append(...buttons);
  page.prefilled.hidden = !prefilled;
  // An answer that was sent needs no tick again.
  page.nothing.checked = draft ? (draft.nothing ?? !draft.spans.length) : false;
  page.checked.checked = draft ? (draft.checked ?? true) : false;
  page.snap.checked = editor.snaps = snaps ??= settings.snap;

  function update(isChange) {
    const { spans, chosen, history } = editor;
    view.draw(spans, chosen);
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", labels[index] === (chosen?.label ?? held)));
    page.remove.disabled = !editor.removable.length;
    page.undo.disabled = !history.at;
    page.redo.disabled = history.at === history.states.length - 1;
    for (const name of ["startEarlier", "startLater", "endEarlier", "endLater"]) page[name].disabled = !chosen;
    if (spans.length) page.nothing.checked = false;
    page.nothingOffer.hidden = !!spans.length;
    page.checkedOffer.hidden = !spans.length || !isUnchecked();
    page.status.textContent = describeState();
    if (isChange) changed({ spans: text.toAnswer(spans), nothing: page.nothing.checked, checked: page.checked.checked });
  }

  function describeState() {
    const { spans, chosen } = editor, count = format(gettext("Spans marked: %(count)s."), { count: spans.length });
    if (!chosen) return held ? `${count} ${format(gettext("What you select becomes %(label)s. Esc ends that."), { label: held })}` : count;
    return `${count} “\u2068${shorten(text.quote(chosen), LONGEST_QUOTE)}\u2069” ${chosen.label ?? ""}`;
  }

  function chooseLabel(label, isTap = false) {
    takeSelection(view, editor);
    if (editor.chosen) return editor.label(label);
    if (isTap) return (page.status.textContent = gettext("Tap some words first."));
    held = held === label ? null : label;
    update(false);
  }

  function applyHeldLabel() {
    if (!held || !editor.chosen) return;
    editor.label(held);
    // Nothing stays chosen, so that the next key picks the next label.
    editor.choose(null);
  }

  function takeKey(key, event) {
    const label = labels[KEYS.indexOf(key)];
    if (label) event.repeat || chooseLabel(label);
    else if (key === "Delete" || key === "Backspace") editor.remove();
    else if (key === "n") (editor.spans.length ? isUnchecked() && page.checked : page.nothing)?.click?.();
    else if (key === "Escape") {
      if (!editor.chosen) held = null;
      editor.choose(null);
    } else if (moveByKey(view, editor, key, event)) {
      if (editor.cursor >= 0) view.reveal(editor.units[editor.cursor], page.bar.getBoundingClientRect().bottom);
    } else return editor.history.takesKey(key, event);
    return true;
  }

  function adopt({ target }) {
    const { span, label } = target.closest("[data-span]")?.dataset ?? {};
    if (!span) return;
    const [start, end] = span.split(" ").map(Number);
    for (const each of text.fromAnswer([{ start, end, label }])) editor.put(each);
  }

  onKey(signal, takeKey);
  watchPointer(view, editor, applyHeldLabel, signal);
  root.addEventListener("click", adopt, { signal });
  // A button takes neither the selection nor the focus, so that Enter still submits.
  root.addEventListener("mousedown", (event) => event.target.closest(".span-bar button, [data-span]") && event.preventDefault(), { signal });
  const steps = {
    remove: () => editor.remove(),
    undo: () => editor.history.step(-1),
    redo: () => editor.history.step(1),
    startEarlier: () => editor.moveEdge("start", -1),
    startLater: () => editor.moveEdge("start", 1),
    endEarlier: () => editor.moveEdge("end", -1),
    endLater: () => editor.moveEdge("end", 1),
  };
  for (const [name, step] of Object.entries(steps)) page[name].addEventListener("click", step);
  for (const box of [page.nothing, page.checked]) box.addEventListener("change", () => update(true));
  page.snap.addEventListener("change", () => (editor.snaps = snaps = page.snap.checked));
  update(false);

  return () => {
    if (!text.string) throw new Error(gettext("This item has no text to mark."));
    if (!editor.spans.length && !page.nothing.checked) throw new Error(gettext("Mark some words, or tick “Nothing to mark here”."));
    if (editor.spans.length && isUnchecked() && !page.checked.checked) throw new Error(gettext("Correct the spans, or tick “They are all right”."));
    return { spans: text.toAnswer(editor.spans) };
  };
}
