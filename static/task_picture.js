// Draws a draft's first task with the form that workers use. It is only to look at, so it listens to nothing.

const drawn = new WeakSet();

async function draw() {
  const frame = document.querySelector(".task-picture");
  if (!frame || drawn.has(frame)) return;
  drawn.add(frame);
  const { kind, settings, items } = JSON.parse(frame.querySelector("script").textContent);
  const { mount } = await import(`./kinds/${kind}/form.js`).catch(() => import(`./kinds/${kind}.js`));
  const root = frame.querySelector("[inert]"), listeners = new AbortController();
  root.append(frame.querySelector("template").content.cloneNode(true));
  mount(root, { items, settings, draft: null, changed() {}, signal: listeners.signal });
  listeners.abort();
}

document.addEventListener("htmx:afterSettle", draw);
draw();
