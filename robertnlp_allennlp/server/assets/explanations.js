// Plain words for the word or the edge that has the pointer or the focus.

const PARTS = ".node, .edge";

/** Turns each picture's titles into labels, and makes the picture one stop for the Tab key. */
function prepareExplanations(container) {
  for (const picture of container.querySelectorAll("svg")) {
    picture.querySelectorAll(PARTS).forEach((part, index) => {
      const title = part.querySelector("title");
      const [words, ...details] = title.textContent.split("\n");
      title.remove(); // or the browser would show a tip of its own
      part.setAttribute("role", "img");
      part.setAttribute("aria-label", words);
      part.setAttribute("aria-description", details.join(" "));
      part.tabIndex = index ? -1 : 0;
    });
  }
}

const edgesInto = (node) => [
  ...node.closest("svg").querySelectorAll(`[data-dependent="${node.dataset.node}"]`),
];

const endsOf = (edge) => [
  ...edge.closest("svg").querySelectorAll(
    `[data-node="${edge.dataset.head}"], [data-node="${edge.dataset.dependent}"]`,
  ),
];

/** Shows explanations in `tip` for all that is in `container`. Returns a function to hide it. */
function explainIn(container, tip) {
  let shown = null;

  const hide = () => {
    for (const part of container.querySelectorAll(".explained")) part.classList.remove("explained");
    tip.hidden = true;
    shown = null;
  };

  const place = () => {
    const box = (shown.querySelector(".label") ?? shown).getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const centred = box.left + (box.width - tip.offsetWidth) / 2;
    // The tip hides neither the label nor the words, on whichever side of them there is room.
    const row = [...container.querySelectorAll(".node.explained")].map((node) =>
      node.getBoundingClientRect(),
    );
    const above = Math.min(box.top, ...row.map((each) => each.top)) - tip.offsetHeight - 8;
    const below = Math.max(box.bottom, ...row.map((each) => each.bottom)) + 8;
    const fitsBelow = below + tip.offsetHeight < clientHeight;
    const goesAbove = above >= 0 && (!fitsBelow || shown.matches(".basic"));
    tip.style.left = `${Math.max(8, Math.min(centred, clientWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${goesAbove ? above : below}px`;
  };

  const show = (event) => {
    hide();
    shown = event.target.closest(PARTS);
    if (!shown) return;
    const isNode = shown.matches(".node");
    const related = isNode ? edgesInto(shown) : endsOf(shown);
    for (const part of [shown, ...related]) part.classList.add("explained");
    const lines = [shown, ...(isNode ? related : [])].map((part) => part.getAttribute("aria-label"));
    const details = document.createElement("small");
    details.textContent = shown.getAttribute("aria-description");
    tip.replaceChildren(lines.join("\n"), details);
    tip.hidden = false;
    place();
  };

  // The arrow keys visit each word, and then the edges that lead to it.
  const step = (event) => {
    const part = event.target.closest(PARTS);
    if (!part || event.altKey || event.ctrlKey || event.metaKey) return;
    const nodes = [...part.closest("svg").querySelectorAll(".node")];
    const parts = nodes.flatMap((node) => [node, ...edgesInto(node)]);
    const at = parts.indexOf(part);
    const right = part.closest("figure").dir === "rtl" ? -1 : 1;
    const places = { ArrowRight: at + right, ArrowLeft: at - right, Home: 0, End: parts.length - 1 };
    const next = parts[places[event.key]];
    if (!next) return;
    event.preventDefault();
    for (const each of parts) each.tabIndex = each === next ? 0 : -1;
    next.focus({ preventScroll: true });
    (next.querySelector(".label") ?? next).scrollIntoView({ block: "nearest", inline: "nearest" });
  };

  container.addEventListener("pointerover", show);
  container.addEventListener("focusin", show);
  container.addEventListener("pointerleave", hide);
  container.addEventListener("focusout", hide);
  container.addEventListener("keydown", step);
  document.addEventListener("keydown", (event) => event.key === "Escape" && hide());
  document.addEventListener("scroll", () => shown && place(), { capture: true, passive: true });
  return hide;
}
