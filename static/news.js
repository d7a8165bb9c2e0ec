// Changed instructions and replies, on a task page. In the middle of a task they are only announced: putting them on
// the page would move the form under the worker's hand, and the answer would record a version that they had not seen.
import { showMessage } from "./answer_form.js";
import { send } from "./api.js";
import { notePressThatLeadsAway } from "./presses.js";

const CHECK_SECONDS = 30;

export function markRead(project, read) {
  return send("POST", `projects/${project}/news/read/`, read);
}

/** The replies within `root`, as the server names them. */
export function listReplies(root) {
  return [...root.querySelectorAll("[data-replied-at]")].map(({ dataset }) => ({ id: Number(dataset.question), replied_at: dataset.repliedAt }));
}

export class News {
  /** `view` has the page's parts. `isWorking` says whether a task is shown. */
  constructor(page, view, isWorking) {
    Object.assign(this, { page, view, isWorking, versionRead: page.instructions_read, awaitsReply: page.awaits_reply });
    view.news.addEventListener("click", ({ target }) => target.matches("[data-marks-read]") && this.dismiss(target.closest("section")));
    view.showNews.addEventListener("click", () => {
      notePressThatLeadsAway();
      this.show().then(() => view.news.focus());
    });
    document.addEventListener("visibilitychange", () => this.check());
    setInterval(() => (this.awaitsReply || isWorking()) && this.check(), CHECK_SECONDS * 1000);
  }

  /** The version of the instructions that is on the page. */
  get version() {
    return Number(this.view.news.querySelector("[data-version]").dataset.version);
  }

  /** Call it with each new task. A newcomer is a worker only from their first, so only then can their reading be noted. */
  noteNewTask() {
    if (!this.view.announcement.hidden) this.show();
    if (this.page.is_reading_noted) return;
    this.page.is_reading_noted = true;
    markRead(this.page.project, { instructions_version: this.versionRead }).then(
      () => history.replaceState(null, "", location.pathname),
      () => (this.page.is_reading_noted = false),
    );
  }

  async check() {
    if (document.hidden) return;
    // A check that fails is made up for by the next.
    const news = await send("GET", `projects/${this.page.project}/news/`).then((reply) => reply.json()).catch(() => null);
    if (!news) return;
    const shown = listReplies(this.view.news);
    const isShown = (reply) => shown.some((each) => each.id === reply.id && Date.parse(each.replied_at) === Date.parse(reply.replied_at));
    const hasChanged = news.instructions_version > this.version;
    this.awaitsReply = news.unanswered > 0;
    if (!hasChanged && news.new_replies.every(isShown)) return;
    if (this.view.working.hidden) return this.show();
    this.view.announcement.hidden = false;
    // It would still say that the question is sent.
    if (document.querySelector("#notice.success")) showMessage();
    this.view.announced.textContent = hasChanged ? gettext("The instructions have changed.") : gettext("The requester has replied to your question.");
  }

  async show() {
    const options = { redirect: "error", signal: AbortSignal.timeout(30_000) };
    const html = await fetch(`${this.view.news.dataset.from}?read=${this.versionRead}`, options).then((reply) => reply.ok && reply.text()).catch(() => null);
    if (!html) return (this.view.announced.textContent = gettext("The server cannot be reached. Try again in a moment."));
    this.view.news.innerHTML = html;
    this.view.announcement.hidden = true;
    scrollTo(0, 0);
  }

  dismiss(section) {
    notePressThatLeadsAway();
    if ("changes" in section.dataset) this.versionRead = this.version;
    // If this does not arrive, the worker is only told once more.
    markRead(this.page.project, { instructions_version: this.versionRead, replies: listReplies(section) }).catch(() => {});
    section.remove();
    document.getElementById("answer").focus({ preventScroll: true });
  }
}
