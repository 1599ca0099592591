"use strict";

/**
 * Makes a flame graph zoom on a click, and returns its controls. `pixels` gives its width, and
 * `onZoom` learns the height that it now needs.
 */
function flameGraph(graph, pixels, onZoom = () => {}) {
  const LEAST_SEEN = 0.1;
  const CHARACTER_PIXELS = 7.25;
  const PADDING_PIXELS = 8;
  const FEWEST_CHARACTERS = 3;
  const frames = [...graph.querySelectorAll(".frame")].map((element) => {
    const [depth, start, size] = element.dataset.span.split(" ").map(Number);
    return { element, depth, start, size, name: element.dataset.name, brief: element.dataset.brief };
  });
  let focus = frames[0];

  function fitted(name, width) {
    const characters = [...name];
    const room = Math.trunc((width - PADDING_PIXELS) / CHARACTER_PIXELS);
    if (characters.length <= room) return name;
    return room < FEWEST_CHARACTERS ? "" : `${characters.slice(0, room - 1).join("")}…`;
  }

  function zoom(frame) {
    focus = frame;
    const whole = pixels();
    let deepest = 0;
    for (const { element, depth, start, size, name, brief } of frames) {
      const from = Math.max(start, focus.start);
      const to = Math.min(start + size, focus.start + focus.size);
      const percent = (100 * (to - from)) / focus.size;
      if (element.classList.toggle("outside", percent < LEAST_SEEN)) continue;
      element.setAttribute("x", `${(100 * (from - focus.start)) / focus.size}%`);
      element.setAttribute("width", `${percent}%`);
      element.classList.toggle("caller", depth < focus.depth);
      element.querySelector("text").textContent = fitted(brief ?? name, (whole * percent) / 100);
      deepest = Math.max(deepest, depth);
    }
    onZoom((deepest + 1) * focus.element.height.baseVal.value);
  }

  /** Marks the frames whose name holds `text`, and returns their share of the samples. */
  function search(text) {
    // Frames stand in preorder, so a match inside another begins before that one ends.
    let end = 0;
    let samples = 0;
    for (const { element, depth, start, size, name } of frames) {
      const found = text !== "" && depth > 0 && name.toLowerCase().includes(text.toLowerCase());
      element.classList.toggle("match", found);
      if (found && start >= end) {
        samples += size;
        end = start + size;
      }
    }
    return (100 * samples) / frames[0].size;
  }

  for (const frame of frames) frame.element.addEventListener("click", () => zoom(frame));
  return { search, reset: () => zoom(frames[0]), refit: () => zoom(focus) };
}
