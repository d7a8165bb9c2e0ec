// One task after another. An answer stays in the browser until the server has acknowledged it.
import { answerForm, fadeMessage, showMessage } from "./answer_form.js";
import { Refused, send } from "./api.js";
import { offerAsking } from "./asking.js";
import { format, parts } from "./dom.js";
import { KeptAnswers } from "./kept_answers.js";
import { News } from "./news.js";
import { notePressThatLeadsAway } from "./presses.js";

const page = JSON.parse(document.getElementById("page-data").textContent);
const view = parts(document.querySelector("main"));
const form = await answerForm(page.kind, page.settings, submit);
const kept = new KeptAnswers(page.user, page.project);
const UNREACHABLE = gettext("The server cannot be reached. Trying again…");
const OFFLINE = gettext("You are offline. Your answer is kept here, and will be sent as soon as possible.");
const TIME_IS_UP = gettext("Time is up");
const RELOADED = "crowdloom before the reload";
const isSignedOut = (error) => error.status === 401 || error.code === "permission_denied";

// The lease that is shown, or else the earlier answer that is shown.
let task, earlier;
// What the page is doing. While it only waits to try again, the worker's next step may take its place.
let activity = null;
let deadline, answered = 0;
const news = page.preview ? null : new News(page, view, () => !!task && Date.now() < deadline);

/** Runs `step`, unless the page is in the middle of another. */
async function begin(step) {
  if (activity && !activity.isWaiting) return;
  activity?.controller.abort();
  const own = (activity = { controller: new AbortController(), isWaiting: false });
  try {
    await step(own);
  } catch (error) {
    if (!own.controller.signal.aborted) showMessage(error.message);
  } finally {
    if (activity === own) activity = null;
  }
}

/** Waits, or throws if the worker does something else meanwhile. */
async function pause(own, seconds) {
  own.isWaiting = true;
  await new Promise((resume) => {
    setTimeout(resume, seconds * 1000);
    addEventListener("online", resume, { once: true });
  });
  own.controller.signal.throwIfAborted();
}

/** Keeps trying while the network or the server is away. */
async function sendWithRetry(own, path, body, offlineMessage = UNREACHABLE) {
  for (let wait = 1; ; wait = Math.min(wait * 2, 15)) {
    let reply;
    try {
      const response = await send(body ? "POST" : "GET", path, body);
      reply = { data: response.status === 204 ? null : await response.json(), retryAfter: Number(response.headers.get("Retry-After")) };
    } catch (error) {
      own.controller.signal.throwIfAborted();
      if (error instanceof Refused) throw error;
      showMessage(error.detail ? `${error.detail} ${gettext("This page keeps trying.")}` : offlineMessage, "warning");
      await pause(own, wait);
      continue;
    }
    own.controller.signal.throwIfAborted();
    own.isWaiting = false;
    if (wait > 1) showMessage();
    return reply;
  }
}

function showOnly(panel) {
  for (const name of ["working", "waiting", "finished", "stopped", "feedback"]) view[name].hidden = name !== panel;
  if (panel !== "working") {
    form.clear();
    task = earlier = null;
    view[panel].focus();
  }
  view.buttons.hidden = panel !== "working" || !!earlier;
  view.amendButtons.hidden = view.amending.hidden = !earlier;
  view.training.hidden = task?.stage !== "training";
  view.test.hidden = task?.stage !== "test";
  view.back.hidden = !page.may_amend || ["stopped", "feedback"].includes(panel) || (!!task && task.stage !== "work");
  tick();
}

/** Loads the page again if the requester has changed the options or instructions. Returns whether it does. */
function reloadIfOutdated({ settings_version }) {
  if (settings_version === page.settings_version) return false;
  sessionStorage.setItem(RELOADED, JSON.stringify({ answered, settings: page.settings }));
  location.reload();
  return true;
}

function show(lease) {
  if (reloadIfOutdated(lease)) return;
  [task, earlier, deadline] = [lease, null, Date.now() + lease.seconds_left * 1000];
  // A lease that ran out comes back under the same id, so its draft still fits unless an item was removed.
  const stored = kept.get(lease.id), items = lease.items.map((item) => item.id).sort().join();
  kept.forgetDraftsBut(lease.id);
  showOnly("working");
  form.show(lease, (stored.items ?? items) === items ? (stored.draft ?? null) : null, (draft) => {
    kept.update(lease.id, { draft, items });
    noteChange(lease.id);
  });
  news.noteNewTask();
  scrollTo(0, 0);
}

/** An answer that waits for the network is taken back when the worker changes it. */
function noteChange(id) {
  if (activity?.isWaiting && activity.sends === id) {
    activity.controller.abort();
    activity = null;
    kept.update(id, { unsent: null });
    showMessage(gettext("You have changed your answer. Send it again when it is ready."), "warning");
  } else if (!kept.get(id).tried) fadeMessage();
}

function stop(error) {
  if (!(error instanceof Refused)) throw error;
  if (isSignedOut(error)) return location.reload();
  view.reason.textContent = error.message;
  showOnly("stopped");
}

async function takeNext(own) {
  try {
    for (;;) {
      const { data, retryAfter } = await sendWithRetry(own, `projects/${page.project}/next/`, {});
      if (data) return show(data);
      if (view[retryAfter ? "waiting" : "finished"].hidden) showOnly(retryAfter ? "waiting" : "finished");
      if (!retryAfter) return;
      await pause(own, retryAfter);
    }
  } catch (error) {
    stop(error);
  }
}

/** Sends an answer, or with `amendments` a change to one. Returns the reply, or throws the server's refusal. */
async function deliver(own, { id, unsent: answer, amendments, version }) {
  const { tried } = kept.get(id), given = { answer, instructions_version: version };
  const amend = (seen) => sendWithRetry(own, `assignments/${id}/amend/`, { ...given, amendments: seen }, OFFLINE);
  own.sends = id;
  kept.update(id, { unsent: answer, amendments, version, tried: true });
  try {
    // An earlier try may have arrived although its reply did not. This answer then corrects that one.
    if (amendments !== undefined) return (await amend(tried ? undefined : amendments)).data;
    return (await sendWithRetry(own, `assignments/${id}/submit/`, { ...given, next: true }, OFFLINE)).data;
  } catch (error) {
    if (error.code === "already_answered" && tried && page.may_amend) return (await amend(0)).data;
    throw error;
  } finally {
    own.sends = null;
  }
}

async function deliverAndGoOn(own, entry) {
  const { id, amendments } = entry;
  try {
    const reply = await deliver(own, entry);
    kept.forget(id);
    if (amendments !== undefined) showMessage(gettext("Your earlier answer is changed."), "success");
    else {
      showMessage();
      showCount(answered + 1);
    }
    if (reply.feedback) return explain(reply.feedback);
    if (reply.next) return show(reply.next);
  } catch (error) {
    if (!(error instanceof Refused) || isSignedOut(error)) return stop(error);
    if (error.status === 400) kept.update(id, { unsent: null, tried: false });
    else kept.forget(id);
    showMessage(error.message);
    if (error.status === 400 && (task || earlier)) return showNewOptions(own);
  }
  await takeNext(own);
}

/** An answer may be refused because its option was dropped while the task was open. */
async function showNewOptions(own) {
  if (!task || Date.now() > deadline) return;
  const { data } = await sendWithRetry(own, `projects/${page.project}/next/`, {});
  if (data) reloadIfOutdated(data);
}

function explain({ right, expected, explanation }) {
  view.right.hidden = !right;
  view.wrong.hidden = right;
  view.expected.textContent = expected;
  view.explanation.textContent = explanation;
  showOnly("feedback");
  view.onward.focus();
}

function submit() {
  if (!form.read || (activity && !activity.isWaiting)) return;
  let answer;
  try {
    answer = form.read();
  } catch (error) {
    return showMessage(error.message);
  }
  if (page.preview) return showMessage(gettext("That is a complete answer. In a preview, nothing is stored."), "success");
  leave((own) => deliverAndGoOn(own, { id: (task ?? earlier).id, unsent: answer, amendments: earlier?.amendments, version: news.version }));
}

/** Begins a step that puts something else in the place of what is shown. */
function leave(step) {
  notePressThatLeadsAway();
  begin(step);
}

async function skip(own, flag) {
  const { id } = task;
  kept.update(id, { unsent: null });
  try {
    await sendWithRetry(own, `assignments/${id}/skip/`, { flag });
    showMessage();
  } catch (error) {
    if (!(error instanceof Refused) || isSignedOut(error)) return stop(error);
    showMessage(error.message);
    if (error.status === 400) return;
  }
  kept.forget(id);
  await takeNext(own);
}

async function goBack(own) {
  const { data: recent } = await sendWithRetry(own, `projects/${page.project}/recent-answers/`);
  const found = recent[recent.findIndex((each) => each.id === earlier?.id) + 1];
  if (!found) {
    showMessage(gettext("There is no earlier answer that you can still change."), "warning");
    if (!task && !earlier) await takeNext(own);
    return;
  }
  if (reloadIfOutdated(found)) return;
  [task, earlier] = [null, found];
  showMessage();
  showOnly("working");
  form.show(found, found.answer, () => noteChange(found.id));
  scrollTo(0, 0);
}

function showCount(count) {
  answered = count;
  view.count.textContent = count ? format(gettext("%(count)s done"), { count }) : "";
}

function tick() {
  if (!task) return (view.clock.textContent = "");
  const left = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  const time = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  const isJustUp = !left && view.clock.textContent !== TIME_IS_UP;
  if (isJustUp && !activity) showMessage(gettext("The time is up. You can still submit: your answer counts unless someone else has taken the task."), "warning");
  view.clock.textContent = left ? format(gettext("%(time)s left"), { time }) : TIME_IS_UP;
  view.clock.classList.toggle("warning", left <= 30);
}

/** `maxlength` would cut a pasted text without a word. */
function checkLength({ target }) {
  const count = [...target.value].length - target.dataset.most;
  target.setCustomValidity(count > 0 ? format(gettext("This is too long. Characters to remove: %(count)s."), { count }) : "");
}

/** First sends what an earlier visit could not. */
async function start(own) {
  if (RELOADED in sessionStorage) {
    const before = JSON.parse(sessionStorage.getItem(RELOADED));
    showCount(before.answered);
    // Changes to the instructions are shown above the task.
    if (JSON.stringify(before.settings) !== JSON.stringify(page.settings)) showMessage(gettext("The requester has changed the options or the question. Check them before you answer."), "warning");
    sessionStorage.removeItem(RELOADED);
  }
  const waiting = kept.list().filter((entry) => entry.unsent);
  for (const entry of waiting) await deliverAndGoOn(own, entry);
  if (!waiting.length) await takeNext(own);
}

view.submit.addEventListener("click", submit);
if (page.preview) {
  showOnly("working");
  form.show(page.preview, null, fadeMessage);
} else {
  view.skip.addEventListener("click", () => leave((own) => skip(own, "")));
  view.flag.addEventListener("click", () => view.report.showModal());
  offerAsking(view, kept, () => task, () => {
    news.awaitsReply = true;
    for (const link of document.querySelectorAll("[data-if-asked]")) link.hidden = false;
  });
  for (const dialog of [view.report, view.asking]) dialog.addEventListener("input", checkLength);
  view.report.addEventListener("submit", ({ target, submitter }) => {
    const flag = target.elements.flag.value;
    if (submitter.value) leave((own) => skip(own, flag));
    target.reset();
    target.elements.flag.setCustomValidity("");
  });
  view.onward.addEventListener("click", () => leave(takeNext));
  // An answer that waits for the network goes first.
  view.back.addEventListener("click", () => activity?.sends || leave(goBack));
  view.save.addEventListener("click", submit);
  view.resume.addEventListener("click", () => {
    if (activity?.sends) return;
    showMessage();
    leave(takeNext);
  });
  setInterval(tick, 500);
  begin(start);
}
