// Drawing and labelling boxes.
import { format, History, onKey } from "../../dom.js";
import { listenToPointers } from "./gestures.js";
import { Viewport } from "./viewport.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function mountEditor(view, palette, { items: [item], settings, draft, changed, signal }) {
  const editor = { boxes: draft?.boxes ?? [], selected: null, label: settings.labels[0], pans: false, select, commit };
  const size = { width: item.width ?? 4000, height: item.height ?? 4000, data: item.data };
  const viewport = new Viewport(view.stage, size, paint, signal);
  const history = new History(editor.boxes, (boxes) => {
    Object.assign(editor, { boxes, selected: null });
    commit();
  });
  editor.cancel = () => history.step(0);

  function paint(pen) {
    pen.font = "600 11px system-ui";
    for (const box of editor.boxes) {
      const [x, y, width, height] = viewport.toStage(box);
      const place = settings.labels.indexOf(box.label);
      // Besides its colour, a defect has a dashed line, and every box its label's number.
      pen.setLineDash(place ? [6, 3] : []);
      pen.lineWidth = box === editor.selected ? 2.5 : 1.5;
      pen.strokeStyle = pen.fillStyle = palette.colour(box.label);
      pen.strokeRect(x, y, width, height);
      if (box === editor.selected) {
        for (const [across, down] of [[0, 0], [1, 0], [0, 1], [1, 1]]) pen.fillRect(x + across * width - 4, y + down * height - 4, 8, 8);
      }
      if (width < 16 || x > pen.canvas.width || y > pen.canvas.height || x + width < 0 || y + height < 0) continue;
      const tag = box === editor.selected || width > 70 ? `${place + 1} ${box.label}` : String(place + 1);
      pen.fillRect(x, y - 15, pen.measureText(tag).width + 6, 14);
      pen.fillStyle = "#000";
      pen.fillText(tag, x + 3, y - 4);
    }
  }

  function select(box) {
    editor.selected = box ?? null;
    palette.show(box?.label ?? editor.label);
    const count = editor.boxes.length;
    view.summary.textContent = format(ngettext("%(count)s box", "%(count)s boxes", count), { count });
    view.duplicate.disabled = view.remove.disabled = !box;
    view.nothing.disabled = count > 0;
    viewport.redraw();
  }

  function commit() {
    for (const box of editor.boxes) {
      box.width = Math.min(Math.max(box.width, 1), size.width);
      box.height = Math.min(Math.max(box.height, 1), size.height);
      box.x = Math.min(Math.max(box.x, 0), size.width - box.width);
      box.y = Math.min(Math.max(box.y, 0), size.height - box.height);
      for (const side of ["x", "y", "width", "height"]) box[side] = Math.round(box[side] * 100) / 100;
    }
    if (editor.boxes.length) view.nothing.checked = false;
    history.record(editor.boxes);
    changed({ boxes: editor.boxes, nothing: view.nothing.checked });
    select(editor.selected);
  }

  function add(box) {
    editor.boxes.push((editor.selected = box));
    commit();
    viewport.reveal(box);
  }

  function relabel(label) {
    editor.label = label;
    if (editor.selected) editor.selected.label = label;
    commit();
  }

  function nudge([across, down], { shiftKey }, pixels) {
    if (!editor.selected) return viewport.pan(-across * 60, -down * 60);
    editor.selected[shiftKey ? "width" : "x"] += across * pixels;
    editor.selected[shiftKey ? "height" : "y"] += down * pixels;
    commit();
    viewport.reveal(editor.selected);
  }

  function cycle(step) {
    select(editor.boxes.at((editor.boxes.indexOf(editor.selected) + step) % editor.boxes.length));
    if (editor.selected) viewport.reveal(editor.selected);
  }

  function setPanning(pans) {
    view.pan.setAttribute("aria-pressed", (editor.pans = pans));
  }

  const tools = {
    fresh() {
      const { x, y } = viewport.toPicture(viewport.centre);
      const { width, height } = editor.boxes.at(-1) ?? { width: 48 / viewport.scale, height: 48 / viewport.scale };
      add({ x: x - width / 2, y: y - height / 2, width, height, label: editor.label });
    },
    duplicate: () => editor.selected && add({ ...editor.selected, x: editor.selected.x + editor.selected.width * 1.2 }),
    remove() {
      Object.assign(editor, { boxes: editor.boxes.filter((box) => box !== editor.selected), selected: null });
      commit();
    },
    undo: () => history.step(-1),
    redo: () => history.step(1),
    closer: () => viewport.zoom(1.4),
    farther: () => viewport.zoom(1 / 1.4),
    fit: () => viewport.fit(),
    pan: () => setPanning(!editor.pans),
  };
  const keys = {
    n: tools.fresh, d: tools.duplicate, Delete: tools.remove, Backspace: tools.remove, f: tools.fit,
    "+": tools.closer, "=": tools.closer, "-": tools.farther, "]": () => cycle(1), "[": () => cycle(-1),
    Escape: () => select(null),
  };

  for (const [name, use] of Object.entries(tools)) {
    view[name].addEventListener("click", ({ detail }) => {
      use();
      if (detail) view.stage.focus({ preventScroll: true });
    });
  }
  for (const slider of [view.brightness, view.contrast]) {
    slider.addEventListener("input", () => {
      viewport.picture.style.filter = `brightness(${view.brightness.value}) contrast(${view.contrast.value})`;
    });
  }
  onKey(signal, (key, event) => {
    const arrow = ARROWS[key.replace("Ctrl+", "")];
    if (arrow) nudge(arrow, event, key.startsWith("Ctrl+") ? 1 : Math.max(1, Math.round(6 / viewport.scale)));
    else if (key === " " && !event.target.matches("button, input, summary")) setPanning(true);
    else if (palette.byKey(key)) relabel(palette.byKey(key));
    else if (keys[key]) keys[key]();
    else return history.takesKey(key, event);
    return true;
  });
  document.addEventListener("keyup", ({ key, target }) => key === " " && target !== view.pan && setPanning(false), { signal });
  view.nothing.checked = !!draft && !draft.boxes.length && draft.nothing !== false;
  view.nothing.addEventListener("input", commit);
  listenToPointers(viewport, editor);
  palette.offer(relabel);
  select(null);

  return () => {
    if (!editor.boxes.length && !view.nothing.checked) throw new Error(gettext("Draw a box round each joint, or tick “No joints here”."));
    return { boxes: editor.boxes };
  };
}
