"use strict";
const one = (selector, inside = document) => inside.querySelector(selector);
const all = (selector, inside = document) => [...inside.querySelectorAll(selector)];
const views = all("[data-view]").map((section) => section.dataset.view);
const dialog = one("#evidence");
const panel = one("#pair");
const filters = one("#filters");

// A panel is HTML that lockstep has escaped already, deflated and in base64.
async function unpack(id) {
  const bytes = Uint8Array.from(atob(one(`#packed-${id}`).textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).text();
}

function markCurrent(links, target) {
  for (const link of links) link.ariaCurrent = link.hash === `#${target}` ? "page" : null;
}

// The address is #VIEW, or #PAIR, or #PAIR/NAME for the missing hunks of that name.
async function follow() {
  const address = location.hash;
  const [target, ...name] = address.slice(1).split("/");
  const isPair = document.getElementById(`packed-${target}`) && target.startsWith("pair-");
  const view = isPair ? "siblings" : views.includes(target) ? target : document.body.dataset.opensAt;
  dialog.close();
  for (const section of all("[data-view]")) section.hidden = section.dataset.view !== view;
  markCurrent(all("header nav a"), view);
  if (view !== "siblings" || !panel) return;
  const pair = isPair ? target : (panel.dataset.pair ?? "pair-1");
  if (panel.dataset.pair !== pair) {
    const html = await unpack(pair);
    if (location.hash !== address) return;
    panel.innerHTML = html;
    panel.dataset.pair = pair;
  }
  markCurrent(all(".siblings nav a"), pair);
  if (isPair) {
    panel.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  const choice = one("#hunks");
  const wanted = decodeURIComponent(name.join("/"));
  if (wanted && choice && [...choice.options].some((option) => option.value === wanted)) {
    choice.value = wanted;
    stepToHunk(1);
  }
}

let lastHunk = null;
function stepToHunk(step) {
  const name = one("#hunks")?.value;
  const hunks = all("[data-missing]").filter((tag) => !name || tag.dataset.missing === name);
  if (!hunks.length || panel.closest("[hidden]")) return;
  const at = hunks.indexOf(lastHunk);
  lastHunk = hunks.at((at < 0 ? Math.min(step, 0) : at + step) % hunks.length);
  lastHunk.closest(".function").open = true;
  lastHunk.tabIndex = -1;
  lastHunk.focus({ preventScroll: true, focusVisible: true });
  lastHunk.scrollIntoView({ block: "center" });
}

function stepToCell(from, right, down) {
  const cell = from.closest("td");
  const rows = cell.closest("table").rows;
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  for (let next; (next = rows[(row += down)]?.cells[(column += right)]); ) {
    const control = one("button, a[href]", next);
    if (control) return control.focus();
  }
}

function filter() {
  const wanted = Object.fromEntries(new FormData(filters));
  const findings = all(".finding");
  for (const finding of findings) {
    const has = finding.dataset;
    finding.hidden =
      ["severity", "rule"].some((field) => wanted[field] && wanted[field] !== has[field]) ||
      (wanted.target && !`|${has.targets}|`.includes(`|${wanted.target}|`)) ||
      !has.paths.toLowerCase().includes(wanted.path.trim().toLowerCase());
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  one("output", filters).value = `${shown} of ${findings.length} shown`;
}

async function copy(button) {
  const command = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(command); // A page served over plain HTTP has no clipboard.
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function switchTheme() {
  const settings = document.documentElement.dataset;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  settings.theme = (settings.theme ?? preferred) === "dark" ? "light" : "dark";
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("button");
  if (button?.id === "theme") switchTheme();
  else if (button?.dataset.step) stepToHunk(Number(button.dataset.step));
  else if (button?.hasAttribute("data-copy")) copy(button);
  else if (button?.dataset.evidence) {
    one("div", dialog).innerHTML = await unpack(button.dataset.evidence);
    dialog.showModal();
    dialog.scrollTop = 0;
  }
});

const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || dialog.open) return;
  if (target.matches("input, select")) return;
  if (key in arrows && target.closest(".grid td")) stepToCell(target, ...arrows[key]);
  else if (views[key - 1]) location.hash = views[key - 1];
  else if (key === "n" || key === "p") stepToHunk(key === "n" ? 1 : -1);
  else if (key === "t") switchTheme();
  else if (key === "/" && filters) {
    location.hash = "findings";
    follow().then(() => filters.elements.path.focus());
  } else return;
  event.preventDefault();
});

filters?.addEventListener("input", filter);
filters?.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", follow);
follow();
