// Mouse, pen and touch on the stage: draw, move, resize, pan and pinch.

const SMALLEST_DRAG = 4;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** `editor` has boxes, selected, label and pans, and the calls select(box) and commit(). */
export function listenToPointers(viewport, editor) {
  const { stage } = viewport;
  const pointers = new Map();
  let gesture = null;

  /** The edges of the selected box that are under the pointer, as compass letters. */
  function edgesAt(point, event) {
    if (!editor.selected) return "";
    const [x, y, width, height] = viewport.toStage(editor.selected);
    const reach = event.pointerType === "touch" ? 16 : 6;
    if (point.x < x - reach || point.x > x + width + reach || point.y < y - reach || point.y > y + height + reach) return "";
    const side = (at, start, length, [low, high]) => {
      const inward = Math.min(reach, length / 4);
      return at < start + inward ? low : at > start + length - inward ? high : "";
    };
    return side(point.y, y, height, "ns") + side(point.x, x, width, "we");
  }

  function boxAt({ x, y }) {
    const under = editor.boxes.filter((box) => x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height);
    return under.sort((one, other) => one.width * one.height - other.width * other.height)[0];
  }

  function resizing(box, edges) {
    const start = { ...box };
    const span = (at, from, length, limit, [low, high]) => {
      if (!edges.includes(low) && !edges.includes(high)) return [from, length];
      const [fixed, moved] = [edges.includes(low) ? from + length : from, clamp(at, 0, limit)];
      const size = Math.max(Math.abs(moved - fixed), 1);
      return [Math.min(fixed, moved, limit - size), size];
    };
    return (at) => {
      [box.x, box.width] = span(at.x, start.x, start.width, viewport.width, "we");
      [box.y, box.height] = span(at.y, start.y, start.height, viewport.height, "ns");
    };
  }

  function moving(box, from) {
    const grip = { x: from.x - box.x, y: from.y - box.y };
    return (at) => {
      box.x = clamp(at.x - grip.x, 0, viewport.width - box.width);
      box.y = clamp(at.y - grip.y, 0, viewport.height - box.height);
    };
  }

  function drawing(from) {
    const corner = { x: clamp(from.x, 0, viewport.width), y: clamp(from.y, 0, viewport.height) };
    const box = { ...corner, width: 0, height: 0, label: editor.label };
    const resize = resizing(box, "se");
    return (at) => {
      if (!editor.boxes.includes(box)) editor.boxes.push(box);
      editor.select(box);
      resize(at);
    };
  }

  stage.addEventListener("contextmenu", (event) => event.preventDefault());
  stage.addEventListener("pointerdown", (event) => {
    const point = viewport.onStage(event);
    const at = viewport.toPicture(point);
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, point);
    if (pointers.size > 1 && gesture?.started) editor.cancel();
    if (pointers.size > 1 || event.button > 0 || editor.pans) return (gesture = null);
    const edges = edgesAt(point, event);
    // Shift draws even where a box lies already.
    if (!edges || event.shiftKey) editor.select(event.shiftKey ? null : boxAt(at));
    const { selected } = editor;
    gesture = { point, follow: !selected ? drawing(at) : edges ? resizing(selected, edges) : moving(selected, at) };
  });

  stage.addEventListener("pointermove", (event) => {
    const point = viewport.onStage(event);
    const before = pointers.get(event.pointerId);
    if (!before) {
      const edges = edgesAt(point, event);
      stage.style.cursor = editor.pans ? "grab" : edges ? `${edges}-resize` : boxAt(viewport.toPicture(point)) ? "move" : "";
      return;
    }
    pointers.set(event.pointerId, point);
    if (gesture) {
      gesture.started ||= Math.hypot(point.x - gesture.point.x, point.y - gesture.point.y) > SMALLEST_DRAG;
      if (gesture.started) gesture.follow(viewport.toPicture(point));
      return viewport.redraw();
    }
    viewport.pan((point.x - before.x) / pointers.size, (point.y - before.y) / pointers.size);
    const other = [...pointers.values()].find((each) => each !== point);
    if (other) {
      const distance = (from) => Math.hypot(from.x - other.x, from.y - other.y) || 1;
      viewport.zoom(distance(point) / distance(before), { x: (point.x + other.x) / 2, y: (point.y + other.y) / 2 });
    }
  });

  for (const name of ["pointerup", "pointercancel"]) {
    stage.addEventListener(name, (event) => {
      pointers.delete(event.pointerId);
      if (gesture?.started) editor.commit();
      gesture = null;
    });
  }
}
