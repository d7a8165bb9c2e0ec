// A picture that can be zoomed and panned, under a canvas. Points are pixels of the upright original.

export class Viewport {
  constructor(stage, { width, height, data }, paint, signal) {
    Object.assign(this, { stage, width, height, paint, scale: 1, left: 0, top: 0, touched: false });
    [this.picture, this.canvas] = stage.children;
    // The copy that is shown may be smaller than the original; these sizes stretch it back.
    Object.assign(this.picture, { src: data.image ?? "", width, height });
    const observer = new ResizeObserver(() => (this.touched ? this.redraw() : this.fit()));
    observer.observe(stage);
    signal.addEventListener("abort", () => observer.disconnect());
    stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)), this.onStage(event));
    }, { passive: false });
    this.fit();
  }

  get fitting() {
    return Math.min(this.stage.clientWidth / this.width, this.stage.clientHeight / this.height) * 0.97;
  }

  get centre() {
    return { x: this.stage.clientWidth / 2, y: this.stage.clientHeight / 2 };
  }

  onStage({ clientX, clientY }) {
    const { left, top } = this.stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  toPicture({ x, y }) {
    return { x: (x - this.left) / this.scale, y: (y - this.top) / this.scale };
  }

  toStage({ x, y, width, height }) {
    return [x * this.scale + this.left, y * this.scale + this.top, width * this.scale, height * this.scale];
  }

  fit() {
    this.scale = this.fitting;
    this.centreOn({ x: 0, y: 0, width: this.width, height: this.height });
    this.touched = false;
  }

  centreOn({ x, y, width, height }) {
    this.left = this.centre.x - (x + width / 2) * this.scale;
    this.top = this.centre.y - (y + height / 2) * this.scale;
    this.redraw();
  }

  reveal(box) {
    const [x, y, width, height] = this.toStage(box);
    if (x < 0 || y < 0 || x + width > this.stage.clientWidth || y + height > this.stage.clientHeight) this.centreOn(box);
  }

  zoom(factor, about = this.centre) {
    const fixed = this.toPicture(about);
    this.scale = Math.min(Math.max(this.scale * factor, this.fitting / 2), Math.max(40, this.fitting));
    this.pan(about.x - fixed.x * this.scale - this.left, about.y - fixed.y * this.scale - this.top);
  }

  pan(across, down) {
    this.left += across;
    this.top += down;
    this.touched = true;
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.picture.style.transform = `translate(${this.left}px, ${this.top}px) scale(${this.scale})`;
      this.picture.style.imageRendering = this.scale > 6 ? "pixelated" : "";
      this.canvas.width = this.stage.clientWidth * devicePixelRatio;
      this.canvas.height = this.stage.clientHeight * devicePixelRatio;
      const pen = this.canvas.getContext("2d");
      pen.scale(devicePixelRatio, devicePixelRatio);
      this.paint(pen);
    });
  }
}
