// The small behaviours that any page may ask for with a data attribute.

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = button.previousElementSibling;
  field.select();
  await navigator.clipboard?.writeText(field.value);
  if (navigator.clipboard) button.textContent = gettext("Copied");
});

// The second click of a double click may land on the next page, where Pause has become Reopen.
function ignoreSecondClick(event) {
  const button = event.target.closest("button");
  const posts = button?.type === "submit" && (button.formMethod || button.form?.getAttribute("method")) === "post";
  if (event.detail < 2 || !(posts || event.target.closest("[data-once]"))) return;
  event.preventDefault();
  event.stopPropagation();
}

document.addEventListener("click", ignoreSecondClick, { capture: true });

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-refresh] :is(select, input):not([type=checkbox]), [data-refreshes]")) target.form.requestSubmit();
  if (target.dataset.shows) document.getElementById(target.dataset.shows).classList.toggle("shown", target.checked);
  if (target.dataset.ticks) {
    for (const box of target.form.querySelectorAll(`[name=${target.dataset.ticks}]`)) box.checked = target.checked;
  }
});

// A file that was waited for starts to download as soon as its link is there.
function startDownload() {
  const link = document.querySelector("[data-starts-download]");
  link?.removeAttribute("data-starts-download");
  link?.click();
}

document.addEventListener("htmx:afterSettle", startDownload);
startDownload();

// On a phone a row of tabs scrolls sideways, and the current one may lie beyond the edge.
for (const tab of document.querySelectorAll(".tabs > [aria-current]")) {
  const [own, row] = [tab, tab.parentElement].map((each) => each.getBoundingClientRect());
  if (own.right > row.right) tab.parentElement.scrollLeft += own.left - row.left - (row.width - own.width) / 2;
}
