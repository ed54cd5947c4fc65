// The SPARQL editor. Values reach the page only through textContent.
(() => {
  const ROWS_SHOWN = 1000;
  const JSON_RESULTS = "application/sparql-results+json";
  const [form, box, error, status, downloads, results] = ["editor", "query", "error", "status", "downloads", "results"]
    .map((id) => document.getElementById(id));
  const prefixes = Object.entries(JSON.parse(form.dataset.prefixes));
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  let running;

  // The explorer's page for an IRI, if it has one.
  const PAGES = [
    ...JSON.parse(form.dataset.pages).map(([pattern, page]) => [new RegExp(pattern), page]),
    [/^(https?:\/\/.+)$/, "$1"],
  ];

  function cell(term) {
    if (term?.type !== "uri") return typeof term?.value === "object" ? JSON.stringify(term.value) : (term?.value ?? "");
    const [name, namespace] = prefixes.find(([, start]) => term.value.startsWith(start)) ?? [];
    const textContent = name ? `${name}:${term.value.slice(namespace.length)}` : term.value;
    const page = PAGES.find(([pattern]) => pattern.test(term.value));
    return page ? make("a", { textContent, href: term.value.replace(...page) }) : textContent;
  }

  function ask(query, accept, signal) {
    const headers = { "Content-Type": "application/sparql-query", Accept: accept };
    return fetch("/sparql", { method: "POST", headers, body: query, signal });
  }

  // A leading apostrophe keeps a spreadsheet from running a word as a formula.
  function csv({ head, results: { bindings } }) {
    const text = ({ value = "", datatype } = {}) =>
      /^[=+\-@\t\r]/.test(value) && !(datatype && Number.isFinite(Number(value))) ? `'${value}` : String(value);
    const rows = [head.vars, ...bindings.map((row) => head.vars.map((name) => text(row[name])))];
    return rows.map((row) => row.map((value) => `"${value.replaceAll('"', '""')}"`).join(",") + "\r\n").join("");
  }

  function offer(files) {
    const buttons = Object.entries(files).map(([name, content]) => {
      const button = make("button", { type: "button", textContent: name });
      button.addEventListener("click", async () => {
        const href = URL.createObjectURL(new Blob([await content()]));
        make("a", { href, download: `results.${{ Turtle: "ttl" }[name] ?? name.toLowerCase().replace("-", "")}` }).click();
        URL.revokeObjectURL(href);
      });
      return button;
    });
    downloads.replaceChildren("Download:", ...buttons);
  }

  function showSolutions(answer) {
    const rows = answer.results.bindings;
    const table = make("table");
    table.insertRow().append(...answer.head.vars.map((textContent) => make("th", { textContent })));
    for (const row of rows.slice(0, ROWS_SHOWN)) {
      const line = table.insertRow();
      for (const name of answer.head.vars) line.insertCell().append(cell(row[name]));
    }
    results.replaceChildren(rows.length ? table : make("p", { className: "empty", textContent: "Nothing matches this query." }));
    const cut = rows.length > ROWS_SHOWN ? `; the first ${ROWS_SHOWN.toLocaleString("en")} are shown, and downloads have all` : "";
    status.textContent = `${rows.length.toLocaleString("en")} ${rows.length === 1 ? "row" : "rows"}${cut}`;
    offer({ CSV: () => csv(answer), JSON: () => JSON.stringify(answer) });
  }

  function showError(message) {
    Object.assign(error, { textContent: message.trimEnd(), hidden: false });
    const [, line, column] = message.match(/line (\d+), column (\d+)/) ?? [];
    if (line) {
      const at = box.value.split("\n").slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, column - 1);
      box.focus();
      box.setSelectionRange(at, at + 1);
    }
  }

  async function run() {
    const query = box.value;
    running?.abort();
    running = new AbortController();
    error.hidden = true;
    status.textContent = "Running…";
    results.replaceChildren();
    downloads.replaceChildren();
    try {
      const response = await ask(query, `${JSON_RESULTS}, text/turtle`, running.signal);
      const text = await response.text();
      status.textContent = "";
      if (!response.ok) {
        showError(text);
      } else if (response.headers.get("Content-Type").startsWith("text/turtle")) {
        results.append(make("pre", { textContent: text || "Nothing matches this query." }));
        offer({ Turtle: () => text, "JSON-LD": async () => (await ask(query, "application/ld+json")).text() });
      } else {
        const answer = JSON.parse(text);
        if (answer.results) showSolutions(answer);
        else results.append(make("p", { className: "empty", textContent: answer.boolean ? "Yes" : "No" }));
      }
    } catch (problem) {
      if (problem.name === "AbortError") return;
      status.textContent = "";
      showError("The server did not answer. Is it still running?");
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const address = `?${new URLSearchParams({ query: box.value })}`;
    if (address.length < 30000 && address !== location.search) history.pushState(null, "", address);
    run();
  });
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  addEventListener("popstate", () => location.reload());
  if (location.search) run();
})();
