// YASGUI on this study's endpoint. Its other completers would ask public services.
const editor = document.getElementById("editor");
const endpoint = new URL("/sparql", location).href;

Yasgui.Yasqe.defaults.autocompleters = ["variables"];
Yasgui.Yasqe.defaults.value = editor.dataset.query;
const yasgui = new Yasgui(editor, {
  requestConfig: { endpoint, method: "POST" },
  endpointCatalogueOptions: { getData: () => [] },
  populateFromUrl: false, // a link could otherwise name another endpoint
  persistenceId: null,
  autofocus: false,
});
const yasqe = yasgui.getTab().getYasqe();
yasqe.collapsePrefixes(true);
yasqe.getInputField().setAttribute("aria-label", "Query");
yasgui.getTab().getYasr().plugins.table.persistentConfig.compact = true; // 3, not "3"^^xsd:integer

// YASGUI's own download would let a title run as a spreadsheet's formula.
document.getElementById("download").addEventListener("click", async () => {
  const response = await fetch(endpoint, {
    method: "POST",
    headers: { Accept: "text/csv, text/turtle" },
    body: new URLSearchParams({ query: yasgui.getTab().getYasqe().getValue() }),
  });
  document.getElementById("refusal").textContent = response.ok ? "" : await response.text();
  if (!response.ok) return;
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Type").includes("csv") ? "result.csv" : "result.ttl";
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
});
