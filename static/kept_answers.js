// A worker's drafts and unsent answers, kept in the browser. Each task has its own entry, so tabs do not clash.

export class KeptAnswers {
  constructor(user, project) {
    this.prefix = `crowdloom ${user} ${project}`;
    // Earlier releases kept one entry for the whole project.
    const single = JSON.parse(localStorage.getItem(this.prefix));
    if (single?.id) this.update(single.id, single);
    localStorage.removeItem(this.prefix);
  }

  get(id) {
    return JSON.parse(localStorage.getItem(`${this.prefix} ${id}`)) ?? { id };
  }

  /**
   * Sets some of `draft`, `items` (what the draft is about), `unsent` and `tried` (answers sent with no reply),
   * `version` (of the instructions, under which `unsent` was given) and `question` (one that is not sent yet).
   */
  update(id, fields) {
    localStorage.setItem(`${this.prefix} ${id}`, JSON.stringify({ ...this.get(id), ...fields }));
  }

  forget(id) {
    localStorage.removeItem(`${this.prefix} ${id}`);
  }

  list() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(`${this.prefix} `));
    return keys.map((key) => JSON.parse(localStorage.getItem(key)));
  }

  /** A worker holds one task at a time, so the drafts of all others are of no more use. */
  forgetDraftsBut(id) {
    for (const entry of this.list()) if (entry.id !== id && !entry.unsent) this.forget(entry.id);
  }
}
