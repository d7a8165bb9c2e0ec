// Puts a kind's form on the page. Its module exports mount(root, options), which returns a function that
// gives the answer or throws an Error that says what is missing.
import { isComposing, isTyping } from "./dom.js";

export async function answerForm(kind, settings, submit) {
  // An outside kind may have its script beside the folders instead.
  const { mount } = await import(`./kinds/${kind}/form.js`).catch(() => import(`./kinds/${kind}.js`));
  const root = document.getElementById("answer");
  let listeners = new AbortController();

  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.repeat || isComposing(event) || event.defaultPrevented) return;
    // In a dialog of the page, Ctrl+Enter sends what was written there, and not the answer.
    const dialog = event.target.closest("dialog:not(#answer *)");
    if (dialog) return (event.ctrlKey || event.metaKey) && dialog.querySelector(".primary")?.click();
    const ownsEnter = event.target.closest("a, button, summary, dialog") || (isTyping(event) && !event.target.matches("#answer input"));
    if (ownsEnter && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    submit();
  });

  return {
    show(task, draft, changed = () => {}) {
      this.clear();
      root.append(document.getElementById("answer-form").content.cloneNode(true));
      root.focus({ preventScroll: true });
      this.read = mount(root, { items: task.items, settings, draft, changed, signal: listeners.signal });
    },
    clear() {
      listeners.abort();
      listeners = new AbortController();
      root.replaceChildren();
      this.read = null;
    },
  };
}

/** Hides the message but keeps its place, or the form would shift between the two halves of a double tap. */
export function fadeMessage() {
  document.getElementById("notice").classList.add("faded");
}

export function showMessage(text = "", tone = "error") {
  const notice = document.getElementById("notice");
  Object.assign(notice, { textContent: text, hidden: !text, className: `notice ${tone}` });
}
