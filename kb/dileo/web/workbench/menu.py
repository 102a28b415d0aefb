"""The pages of the menu, in the order of a review. Each visitor sees those that they may use."""

MENU = {
    "Study": {
        "/": "Overview",
        "/papers": "Papers",
        "/duplicates": "Duplicates",
        "/documents": "Full texts",
        "/protocol": "Protocol",
        "/scheme": "Scheme",
        "/team": "Team",
        "/history": "History",
    },
    "Code": {
        "/screen": "Screen",
        "/screen/conflicts": "Conflicts",
        "/annotate": "Annotate",
        "/adjudicate": "Adjudicate",
        "/agreement": "Agreement",
        "/keywords": "Keywords",
        "/glossary": "Glossary",
    },
    "Explore": {
        "/describe": "Map",
        "/patterns": "Patterns",
        "/gaps": "Gap map",
        "/trends": "Trends",
        "/plan": "Planner",
        "/estimates": "Estimates",
        "/report": "Write-up",
        "/query": "SPARQL",
    },
}
