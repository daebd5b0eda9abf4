// Fills the table with the helices of one part of the drawing. A row's link calls show(strands).
function listHelices(part, show) {
  const within = ([start]) => start >= part.start && start < part.start + part.x.length;
  const rows = data.helices.filter(within).map(([start, size, confidence, level]) => {
    const end = data.partners[start] + 1;
    const strands = [[start, start + size], [end - size, end]];
    const row = document.getElementById("helix").content.firstElementChild.cloneNode(true);
    const [five, three, pairs, kind, chance] = row.cells;
    [five.textContent, three.textContent] = strands.map(([from, to]) =>
      size > 1 ? `${numbered(from)}–${numbered(to - 1)}` : numbered(from));
    pairs.textContent = size;
    kind.textContent = crossing.has(start) ? "crossing" : "";
    chance.append(percent(confidence));
    const colour = level ? data.colours.probability[level] : data.colours.faint;
    chance.style.cssText = `--share: ${100 * confidence}%; --colour: ${colour}`;
    row.querySelector("a").addEventListener("click", () => show(strands));
    return row;
  });
  document.querySelector("#helices tbody")?.replaceChildren(...rows);
  document.getElementById("helix-count")?.replaceChildren(`(${rows.length})`);
}
