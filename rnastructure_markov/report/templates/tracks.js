// The tracks along the sequence. They are drawn afresh for each view, so that zoom adds detail.
class TrackView {
  static LEFT = 112;
  static RIGHT = 22;
  static GAP = 10;
  static NARROWEST = 20;

  constructor(figure) {
    this.canvas = figure.querySelector("canvas");
    this.pen = this.canvas.getContext("2d");
    this.marks = figure.querySelectorAll(".mark");
    this.input = figure.querySelector("input");
    this.input.addEventListener("change", () => this.goTo(this.input.value));
    [this.start, this.end, this.pointed] = [0, length, null];
    this.colours = data.colours;
    this.structure = data.partners.map((j, i) => [i, j]).filter(([i, j]) => j > i);
    // Each track is its height and how to draw it.
    this.tracks = [
      data.reactivities && [110, this.reactivity],
      data.states && [12, this.states],
      [64, this.entropy],
      data.regions.length && [12, this.regions],
      [170, this.probabilities],
      [8, this.letters],
      [110, this.pairing],
      [22, this.ruler],
    ].filter(Boolean);
    this.height = this.tracks.reduce((sum, [height]) => sum + height + TrackView.GAP, 18);
    this.canvas.style.height = `${this.height}px`;
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  get width() { return this.canvas.clientWidth - TrackView.LEFT - TrackView.RIGHT; }
  get step() { return this.width / (this.end - this.start); }
  get detailed() { return this.end - this.start <= data.detail; }
  // Nucleotide k runs from x(k) to x(k + 1).
  x(k) { return TrackView.LEFT + (k - this.start) * this.step; }
  at(event) {
    const x = event.clientX - this.canvas.getBoundingClientRect().left;
    return this.start + (x - TrackView.LEFT) / this.step;
  }

  show(start, end) {
    const span = Math.min(length, Math.max(end - start, TrackView.NARROWEST));
    this.start = clamp((start + end - span) / 2, 0, length - span);
    this.end = Math.min(length, this.start + span);
    this.draw();
  }

  goTo(text) {
    const [from, to] = (text.replaceAll(",", "").match(/\d+/g) ?? []).map((n) => n - data.first);
    if (from === undefined) this.draw();
    else if (to === undefined) this.show(from - 50, from + 51);
    else this.show(Math.min(from, to), Math.max(from, to) + 1);
  }

  zoom(factor, event) {
    const span = this.end - this.start;
    const ratio = Math.max(span / factor, TrackView.NARROWEST) / span;
    const fixed = event ? this.at(event) : this.start + span / 2;
    this.show(fixed + (this.start - fixed) * ratio, fixed + (this.end - fixed) * ratio);
  }

  pan(dx) { this.show(this.start - dx / this.step, this.end - dx / this.step); }
  reset() { this.show(0, length); }

  hover(event) {
    const at = event ? this.at(event) : -1;
    this.pointed = at >= this.start && at < this.end ? Math.floor(at) : null;
    tell(this.pointed, event);
    this.mark();
  }

  draw() {
    const { canvas, pen } = this;
    if (this.width <= 0) return;
    [canvas.width, canvas.height] = [canvas.clientWidth, this.height].map((n) => n * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    [pen.font, pen.textBaseline] = ["12px system-ui, sans-serif", "middle"];
    [this.first, this.last] = [Math.floor(this.start), Math.ceil(this.end) - 1];
    this.visible = data.pairs.filter((pair) => this.sees(pair));
    // Arcs that leave the view may be cut off at the top, so that those within it stay legible.
    const within = [...this.visible, ...this.structure].filter(([i, j]) => i >= this.first && j <= this.last);
    const atLeast = Math.min(this.end - this.start, 100);
    this.widest = within.reduce((most, [i, j]) => Math.max(most, j - i + 1), atLeast);
    let top = 18;
    for (const [height, track] of this.tracks) {
      track.call(this, top, height);
      top += height + TrackView.GAP;
    }
    this.input.value = `${numbered(Math.round(this.start))}–${numbered(Math.round(this.end) - 1)}`;
    this.mark();
  }

  // The marks lie over the canvas, so that moving the pointer doesn't redraw a genome's arcs.
  mark() {
    [this.pointed, data.partners[this.pointed]].forEach((k, index) => {
      const mark = this.marks[index];
      mark.hidden = this.pointed === null || k < this.first || k > this.last;
      [mark.style.left, mark.style.width] = [`${this.x(k)}px`, `${this.step}px`];
    });
  }

  sees([i, j]) { return (i >= this.first && i <= this.last) || (j >= this.first && j <= this.last); }

  clipped(top, height, paint) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(TrackView.LEFT, top, this.width, height);
    this.pen.clip();
    paint();
    this.pen.restore();
  }

  box(start, end, top, height, colour, least = 0) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(this.x(start), top, Math.max(least, (end - start) * this.step), height);
  }

  text(words, x, y, align, colour = this.colours.ink) {
    [this.pen.textAlign, this.pen.fillStyle] = [align, colour];
    this.pen.fillText(words, x, y);
  }

  label(words, top, height) {
    const lines = words.split(" ");
    const y = (index) => top + height / 2 + 15 * (index - (lines.length - 1) / 2);
    lines.forEach((line, index) => this.text(line, 12, y(index), "left"));
  }

  // Bars from a baseline. Where nucleotides outnumber pixels, a pixel shows their mean.
  bars(values, [low, high], baseline, top, height, colourOf) {
    const y = (value) => top + (height * (high - clamp(value, low, high))) / (high - low);
    const stride = Math.max(1, Math.floor(1 / this.step));
    const [gap, least] = this.step > 4 ? [0.08, 0] : [0, stride * this.step + 0.4];
    this.clipped(top, height, () => {
      for (const [start, end] of data.regions) this.box(start, end, top, height, this.colours.region);
      for (let k = this.first; k <= this.last; k += stride) {
        const known = values.slice(k, k + stride).filter((value) => value !== null);
        const mean = known.reduce((sum, value) => sum + value, 0) / known.length;
        if (!known.length) this.box(k, k + stride, top, height, this.colours.noData, least);
        else this.box(k + gap, k + stride - gap, y(mean), y(baseline) - y(mean), colourOf(mean, k), least);
      }
    });
    this.box(this.start, this.end, y(baseline), 0.6, this.colours.muted);
    const spacing = roundStep((high - low) / 3);
    for (let tick = 0; tick <= high; tick += spacing) {
      this.text(+tick.toFixed(3), TrackView.LEFT - 6, y(tick), "right", this.colours.muted);
    }
  }

  reactivityColour(k) { return this.colours.reactivity[data.classes[k]]; }

  reactivity(top, height) {
    this.label(this.detailed ? "Reactivity" : "Median reactivity", top, height);
    if (this.detailed) {
      this.bars(data.reactivities, data.limits, 0, top, height, (_, k) => this.reactivityColour(k));
    } else {
      const [medians, threshold] = [data.medianReactivity, data.maxReactivity];
      const side = (value) => this.colours.median[Number(value > threshold)];
      this.bars(medians, range(medians, threshold), threshold, top, height, side);
    }
  }

  entropy(top, height) {
    this.label(this.detailed ? "Entropy" : "Median entropy", top, height);
    const values = this.detailed ? data.entropy : data.medianEntropy;
    this.bars(values, range(values, 0.1), 0, top, height, () => this.colours.entropy);
  }

  states(top, height) {
    this.label("State", top, height);
    if (!this.detailed) return this.text("Zoom in to see single nucleotides", TrackView.LEFT, top + 6, "left", this.colours.muted);
    this.clipped(top, height, () => {
      for (let k = this.first; k <= this.last; k++) {
        this.box(k, k + 1, top, height, this.colours.states[data.states[k]] ?? "white", this.step + 0.5);
      }
    });
  }

  regions(top, height) {
    this.label("Regions", top, height);
    this.clipped(top, height, () => {
      for (const [start, end] of data.regions) this.box(start, end, top, height, this.colours.accent, 1);
    });
  }

  arcs(pairs, colour, top, height, upwards) {
    const { pen } = this;
    // Half circles, flattened to fit the track or stretched to fill most of it.
    const tallest = (this.widest * this.step) / 2;
    const flatten = clamp(tallest, 0.7 * height, height - 3) / tallest;
    const drawn = new Set();
    this.clipped(top, height, () => {
      [pen.strokeStyle, pen.lineWidth] = [colour, clamp(0.62 * this.step, 0.8, 4)];
      for (const [i, j] of pairs) {
        const [middle, radius] = [this.x((i + j + 1) / 2), ((j - i) * this.step) / 2];
        // Across a genome, most arcs fall on the same pixels as another.
        const pixels = `${Math.round(middle)} ${Math.round(radius)}`;
        if (drawn.has(pixels)) continue;
        drawn.add(pixels);
        pen.beginPath();
        pen.ellipse(middle, top + height * upwards, radius, radius * flatten, 0, 0, Math.PI, upwards);
        pen.stroke();
      }
    });
  }

  probabilities(top, height) {
    this.label("Pair probability", top, height);
    this.colours.probability.forEach((colour, level) => {
      this.arcs(this.visible.filter((pair) => pair[3] === level), colour, top, height, true);
    });
  }

  pairing(top, height) {
    this.label("Structure", top, height);
    const seen = this.structure.filter((pair) => this.sees(pair));
    this.arcs(seen.filter(([i]) => !crossing.has(i)), this.colours.muted, top, height, false);
    this.arcs(seen.filter(([i]) => crossing.has(i)), this.colours.crossing, top, height, false);
  }

  letters(top, height) {
    if (this.step < 6) return this.box(this.start, this.end, top + height / 2, 1, this.colours.faint);
    this.clipped(top - 8, height + 16, () => {
      this.pen.font = `bold ${Math.min(15, 1.45 * this.step)}px ui-monospace, Menlo, Consolas, monospace`;
      for (let k = this.first; k <= this.last; k++) {
        const colour = data.classes ? this.reactivityColour(k) : this.colours.ink;
        this.text(data.sequence[k], this.x(k + 0.5), top + height / 2 + 1, "center", colour);
      }
    });
  }

  ruler(top) {
    this.box(this.start, this.end, top, 1, this.colours.muted);
    const spacing = Math.max(1, roundStep(70 / this.step));
    const firstTick = Math.ceil((this.start - 0.5 + data.first) / spacing) * spacing - data.first;
    for (let k = firstTick; k + 0.5 <= this.end; k += spacing) {
      this.box(k + 0.5, k + 0.5, top, 5, this.colours.muted, 1);
      this.text(numbered(k), this.x(k + 0.5), top + 16, "center");
    }
  }
}

// The least of 1, 2, 5, 10, 20 … that is at least `size`.
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * [1, 2, 5, 10].find((multiple) => multiple * power >= size);
}

function range(values, atLeast) {
  const extreme = (pick, from) => values.reduce((best, value) => pick(best, value ?? 0), from);
  return [extreme(Math.min, 0), 1.05 * extreme(Math.max, Math.max(atLeast, 0.1))];
}

{
  const figure = document.querySelector("#tracks figure");
  const view = new TrackView(figure);
  control(figure, view);
  onRegionLink("tracks", (start, end) => view.show(start - 20, end + 20));
}
