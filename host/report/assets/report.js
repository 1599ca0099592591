"use strict";

for (const profile of document.querySelectorAll(".profile")) {
  const graph = profile.querySelector(".flame");
  const flame = flameGraph(
    graph,
    () => graph.clientWidth,
    (height) => graph.setAttribute("height", height),
  );
  const input = profile.querySelector("input");
  const found = profile.querySelector("output");
  const detail = profile.querySelector(".detail");
  const hint = detail.textContent;

  const search = () => {
    const percent = flame.search(input.value);
    found.value = input.value ? `${percent.toFixed(2)}% of samples` : "";
    for (const row of profile.querySelectorAll("tbody tr")) {
      const name = row.lastElementChild.textContent.toLowerCase();
      row.hidden = !name.includes(input.value.toLowerCase());
    }
  };
  const reset = () => {
    input.value = "";
    search();
    flame.reset();
  };

  flame.refit();
  window.addEventListener("resize", flame.refit);
  input.addEventListener("input", search);
  profile.querySelector("button").addEventListener("click", reset);
  document.addEventListener("keydown", (event) => event.key === "Escape" && reset());
  graph.addEventListener("mouseleave", () => (detail.textContent = hint));
  graph.addEventListener("mouseover", (event) => {
    detail.textContent = event.target.closest(".frame")?.querySelector("title").textContent ?? hint;
  });
}

/** Sorts a table by a column of numbers, the largest first. */
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const value = (row) => Number(row.cells[heading.cellIndex].textContent.replace(/[≥±%]/g, ""));
  body.append(...[...body.rows].sort((a, b) => value(b) - value(a)));
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", "descending");
}

for (const heading of document.querySelectorAll(".profile th.number")) {
  heading.tabIndex = 0;
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
}
