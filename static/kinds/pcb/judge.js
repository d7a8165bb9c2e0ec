// Judging given boxes, one at a time, each enlarged beside its place on the board.
import { element, format, onKey } from "../../dom.js";

export function mountJudge(view, palette, { items: [item], draft, changed, signal }) {
  const labelOf = (box) => draft?.boxes?.find((each) => each.x === box.x && each.y === box.y)?.label;
  const boxes = item.boxes.map((box) => ({ ...box, label: labelOf(box) }));
  const frame = ({ x, y, width, height }) => ({ x, y, width, height });
  const picture = () => element("image", { href: item.data.image, width: item.width, height: item.height, preserveAspectRatio: "none" });
  const marks = boxes.map((box, place) => element("rect", { ...frame(box), class: "joint", "pointer-events": "all", onclick: () => goTo(place) }));
  const closeUp = element("rect", { class: "joint theirs" });
  let at = 0;

  function goTo(place) {
    at = Math.min(Math.max(place, 0), boxes.length - 1);
    const box = boxes[at];
    const side = Math.max(box.width, box.height) * 1.7;
    view.enlarged.setAttribute("viewBox", `${box.x + (box.width - side) / 2} ${box.y + (box.height - side) / 2} ${side} ${side}`);
    for (const [name, value] of Object.entries(frame(box))) closeUp.setAttribute(name, value);
    marks.forEach((mark, each) => {
      const colour = each === at ? "#ffe14d" : palette.colour(boxes[each].label);
      Object.assign(mark.style, { stroke: colour, strokeWidth: each === at ? 5 : 1.5, strokeDasharray: boxes[each].label || each === at ? "" : "3 3" });
    });
    const left = boxes.filter((each) => !each.label).length;
    view.position.textContent = format(gettext("Joint %(at)s of %(count)s; %(left)s still to judge"), { at: at + 1, count: boxes.length, left });
    palette.show(box.label);
  }

  function judge(label) {
    boxes[at].label = label;
    changed({ boxes });
    const unjudged = boxes.findIndex((box) => !box.label);
    goTo(at + 1 < boxes.length || unjudged < 0 ? at + 1 : unjudged);
  }

  view.whole.setAttribute("viewBox", `0 0 ${item.width} ${item.height}`);
  view.whole.append(picture(), ...marks);
  view.enlarged.append(picture(), closeUp);
  palette.offer(judge);
  view.previous.addEventListener("click", () => goTo(at - 1));
  view.following.addEventListener("click", () => goTo(at + 1));
  onKey(signal, (key) => {
    const step = { ArrowLeft: -1, Backspace: -1, ArrowRight: 1 }[key];
    if (step) goTo(at + step);
    else if (palette.byKey(key)) judge(palette.byKey(key));
    return step || palette.byKey(key);
  });
  if (boxes.length) goTo(boxes.findIndex((box) => !box.label));

  return () => {
    const unjudged = boxes.findIndex((box) => !box.label);
    if (unjudged < 0) return { boxes };
    goTo(unjudged);
    throw new Error(gettext("This joint has no verdict yet."));
  };
}
