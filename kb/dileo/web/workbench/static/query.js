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
