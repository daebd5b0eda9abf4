// Ties a figure's buttons and pointer to a view: zoom(factor, event), pan(dx, dy), reset, hover(event).
function control(figure, view) {
  const stage = figure.querySelector(".stage");
  const actions = { in: () => view.zoom(2), out: () => view.zoom(0.5), reset: () => view.reset() };
  for (const button of figure.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", actions[button.dataset.zoom]);
  }
  stage.addEventListener("dblclick", (event) => view.zoom(event.shiftKey ? 0.5 : 2, event));
  // A plain scroll still moves the page. A pinch on a touchpad arrives as Ctrl + scroll.
  stage.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    view.zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 100), event);
  }, { passive: false });

  let held = null;
  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    held = event;
    stage.setPointerCapture(event.pointerId);
    view.hover?.(event);
  });
  stage.addEventListener("lostpointercapture", () => (held = null));
  stage.addEventListener("pointermove", (event) => {
    if (held) {
      view.pan(event.clientX - held.clientX, event.clientY - held.clientY);
      held = event;
    }
    view.hover?.(held ? null : event);
  });
  stage.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") view.hover?.(null);
  });
}
