// Zoom for pictures, and details for the drawing of the structure.
class PictureView {
  constructor(svg) {
    this.svg = svg;
    const { width, height } = svg.viewBox.baseVal;
    this.whole = { width, height };
  }

  at(event) {
    const point = new DOMPoint(event.clientX, event.clientY);
    return point.matrixTransform(this.svg.getScreenCTM().inverse());
  }

  // Shows a share of the picture's width and height around a point.
  frame(x, y, share) {
    const [width, height] = [this.whole.width * share, this.whole.height * share];
    const left = clamp(x - width / 2, 0, this.whole.width - width);
    const top = clamp(y - height / 2, 0, this.whole.height - height);
    this.svg.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
  }

  get shown() {
    const { x, y, width, height } = this.svg.viewBox.baseVal;
    return { x: x + width / 2, y: y + height / 2, share: width / this.whole.width };
  }

  zoom(factor, event) {
    const { x, y, share } = this.shown;
    const fixed = event ? this.at(event) : { x, y };
    const ratio = clamp(share / factor, 1 / 32, 1) / share;
    this.frame(fixed.x + (x - fixed.x) * ratio, fixed.y + (y - fixed.y) * ratio, share * ratio);
  }

  pan(dx, dy) {
    const [{ x, y, share }, scale] = [this.shown, this.svg.getScreenCTM().a];
    this.frame(x - dx / scale, y - dy / scale, share);
  }

  reset() {
    this.frame(0, 0, 1);
  }
}

class DrawingView extends PictureView {
  constructor(svg, part) {
    super(svg);
    this.part = part;
    const overlay = (style) => {
      const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
      path.style.cssText = `fill: none; stroke: var(--accent); stroke-linecap: round; ${style}`;
      return path;
    };
    this.band = overlay(`stroke-width: ${2.2 * part.step}px; opacity: 0.18`);
    this.rings = overlay(`stroke-width: ${0.18 * part.step}px`);
  }

  place(k) {
    return [this.part.x[k - this.part.start], this.part.y[k - this.part.start]];
  }

  nearest(event) {
    const point = this.at(event);
    let [found, least] = [null, Math.max(0.8 * this.part.step, 8 / this.svg.getScreenCTM().a)];
    this.part.x.forEach((x, index) => {
      const distance = Math.hypot(x - point.x, this.part.y[index] - point.y);
      if (distance < least) [found, least] = [this.part.start + index, distance];
    });
    return found;
  }

  hover(event) {
    const [k, r] = [event && this.nearest(event), 0.58 * this.part.step];
    const ringed = k === null ? [] : [k, data.partners[k]].filter((index) => index >= 0);
    const circle = (index) => `M${this.place(index)}m${-r},0a${r},${r} 0 1 0 0,-0.01z`;
    this.rings.setAttribute("d", ringed.map(circle).join(""));
    tell(k, event);
  }

  // Each stretch is a start and an end.
  highlight(...stretches) {
    const dots = ([start, end]) => Array.from({ length: end - start }, (_, k) => `M${this.place(start + k)}h0.01`);
    this.band.setAttribute("d", stretches.flatMap(dots).join(""));
    const { x, y, width, height } = this.band.getBBox();
    const border = 14 * this.part.step;
    const share = Math.max((width + border) / this.whole.width, (height + border) / this.whole.height);
    this.frame(x + width / 2, y + height / 2, Math.min(share, 1));
  }
}

for (const figure of document.querySelectorAll(".zoomable")) {
  control(figure, new PictureView(figure.querySelector("svg")));
}

{
  // Only one part of a genome is in the document at a time, which is why the page opens quickly.
  const stage = document.getElementById("drawing");
  const chooser = document.getElementById("part");
  const waiting = [...document.querySelectorAll("template.part")];
  const pictures = [stage.firstElementChild, ...waiting.map((t) => t.content.firstElementChild)];
  const views = [];
  let view;
  const show = (index) => {
    stage.replaceChildren(pictures[index]);
    view = views[index] ??= new DrawingView(pictures[index], data.parts[index]);
    view.reset();
    listHelices(data.parts[index], (strands) => view.highlight(...strands));
    if (chooser) chooser.selectedIndex = index;
  };
  show(0);
  control(stage.parentElement, {
    zoom: (factor, event) => view.zoom(factor, event),
    pan: (dx, dy) => view.pan(dx, dy),
    hover: (event) => view.hover(event),
    reset: () => view.reset(),
  });
  if (chooser) {
    const step = (by) => () => show(clamp(chooser.selectedIndex + by, 0, pictures.length - 1));
    chooser.addEventListener("change", step(0));
    document.getElementById("previous-part").addEventListener("click", step(-1));
    document.getElementById("next-part").addEventListener("click", step(1));
  }
  onRegionLink("structure", (start, end) => {
    show(data.parts.findLastIndex((part) => part.start <= start));
    view.highlight([start, end]);
  });
}
