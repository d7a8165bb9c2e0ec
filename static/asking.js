// The dialog in which a worker asks about their task. It leaves their lease and their answer alone.
import { showMessage } from "./answer_form.js";
import { Refused, send } from "./api.js";
import { notePressThatLeadsAway } from "./presses.js";

/** `getTask` gives the lease that is shown. What is typed is kept with that task's draft until the server has it. */
export function offerAsking(view, kept, getTask, asked) {
  const { text, sends } = view.asking.querySelector("form").elements;
  let id;

  view.ask.addEventListener("click", () => {
    ({ id } = getTask());
    text.value = kept.get(id).question ?? "";
    text.setCustomValidity("");
    view.askFault.hidden = true;
    view.asking.showModal();
  });
  text.addEventListener("input", () => kept.update(id, { question: text.value }));
  // Back on the button, Enter would open the dialog again, where the worker means to submit.
  view.asking.addEventListener("close", () => document.getElementById("answer").focus({ preventScroll: true }));
  view.asking.addEventListener("submit", async (event) => {
    if (event.submitter !== sends) return;
    event.preventDefault();
    if (text.readOnly) return;
    notePressThatLeadsAway();
    text.readOnly = true;
    try {
      await send("POST", `assignments/${id}/questions/`, { text: text.value });
      kept.update(id, { question: null });
      view.asking.close();
      showMessage(gettext("Your question is sent. The reply will appear on this page. Meanwhile, answer the task or skip it."), "success");
      asked();
    } catch (error) {
      view.askFault.textContent = error instanceof Refused ? error.message : gettext("The server cannot be reached. Try again in a moment.");
      view.askFault.hidden = false;
    } finally {
      text.readOnly = false;
    }
  });
}
