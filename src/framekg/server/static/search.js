// Search as you type. Words reach the page only through textContent.
(() => {
  const box = document.getElementById("search");
  const list = document.getElementById("suggestions");
  let matches = [];
  let chosen = -1;

  function draw(open) {
    const items = matches.map((match, at) => {
      const item = Object.assign(document.createElement("li"), { id: `suggestion-${at}`, role: "option" });
      item.ariaSelected = at === chosen;
      item.append(match.name, Object.assign(document.createElement("small"), { textContent: match.kind }));
      item.addEventListener("mousedown", () => location.assign(match.url));
      return item;
    });
    const none = Object.assign(document.createElement("li"), { textContent: "Nothing starts like that." });
    list.replaceChildren(...(items.length ? items : [none]));
    list.hidden = !open;
    box.ariaExpanded = open;
    box.setAttribute("aria-activedescendant", items[chosen]?.id ?? "");
  }

  box.addEventListener("input", async () => {
    const typed = box.value;
    const response = await fetch(`/suggest?${new URLSearchParams({ q: typed })}`);
    const found = response.ok ? await response.json() : [];
    if (typed !== box.value) return; // a later answer is on its way
    [matches, chosen] = [found, -1];
    draw(typed.trim() !== "");
  });
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && matches.length) {
      chosen = chosen < 0 && step < 0 ? matches.length - 1 : (chosen + step + matches.length) % matches.length;
      draw(true);
    } else if (event.key === "Enter" && !list.hidden && matches[chosen]) {
      location.assign(matches[chosen].url);
    } else if (event.key === "Escape" && !list.hidden) {
      draw(false);
    } else {
      return;
    }
    event.preventDefault();
  });
  box.addEventListener("blur", () => draw(false));
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, textarea, select")) {
      event.preventDefault();
      box.focus();
    }
  });
})();
