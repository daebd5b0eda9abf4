// The results, and the box that tells about one nucleotide. Indices count from 0; null is missing.
const data = JSON.parse(document.getElementById("data").textContent);
const length = data.sequence.length;
const crossing = new Set(data.crossing);
const tip = document.getElementById("tip");

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const numbered = (k) => (k + data.first).toLocaleString("en-US");
const named = (k) => `${data.sequence[k]}${k + data.first}`;
const percent = (p) => (p > 0.995 ? "> 99%" : p < 0.005 ? "< 1%" : `${Math.round(100 * p)}%`);

function pairsOf(k) {
  return data.pairs
    .filter(([i, j]) => i === k || j === k)
    .map(([i, j, p]) => [i + j - k, p])
    .sort((a, b) => b[1] - a[1]);
}

function describe(k) {
  const lines = [named(k)];
  if (data.reactivities) {
    const [value, error] = [data.reactivities[k], data.errors?.[k]];
    const spread = error == null ? "" : ` ± ${error.toFixed(2)}`;
    const state = data.states ? ` (${["Low", "High"][data.states[k]]})` : "";
    lines.push(value === null ? "No data" : `Reactivity ${(Math.round(100 * value) / 100 + 0).toFixed(2)}${spread}${state}`);
  }
  const [partner, chances] = [data.partners[k], new Map(pairsOf(k))];
  if (partner >= 0) {
    const first = Math.min(k, partner);
    const kind = crossing.has(first) ? " (crossing)" : "";
    lines.push(`Paired with ${named(partner)}: confidence ${percent(data.confidence[first])}${kind}`);
    // An adjusted probability is the confidence itself.
    if (!data.adjusted) {
      lines.push(`In the ensemble: ${chances.has(partner) ? percent(chances.get(partner)) : "< 3%"}`);
    }
    chances.delete(partner);
  } else {
    lines.push(`Unpaired: ${percent(data.unpaired[k])}`);
  }
  for (const [other, p] of [...chances].slice(0, 3)) {
    lines.push(`or with ${named(other)}: ${percent(p)}`);
  }
  if (partner >= 0 && data.unpaired[k] >= 0.03) {
    lines.push(`or unpaired: ${percent(data.unpaired[k])}`);
  }
  lines.push(`Entropy ${data.entropy[k].toFixed(3)}`);
  const region = data.regions.findIndex(([start, end]) => start <= k && k < end);
  if (region >= 0) lines.push(`In region ${region + 1}`);
  return lines.join("\n");
}

// Shows the box beside the pointer, or hides it if k is null.
function tell(k, event) {
  tip.hidden = k === null;
  if (k === null) return;
  tip.textContent = describe(k);
  const beside = (at, size, room) => `${at + 16 + size < room ? at + 16 : at - 16 - size}px`;
  tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
  tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
}
addEventListener("scroll", () => tell(null));

// Calls show(start, end) when a region's link to this section is followed.
function onRegionLink(section, show) {
  for (const link of document.querySelectorAll(`#regions a[href="#${section}"]`)) {
    const { start, end } = link.closest("tr").dataset;
    link.addEventListener("click", () => show(Number(start), Number(end)));
  }
}
