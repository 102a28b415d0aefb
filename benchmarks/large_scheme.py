"""CPU time of the annotation page, in the server and in Chromium, as the scheme grows."""

import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from starlette.testclient import TestClient

from dileo import Study
from dileo.model.records import Paper
from dileo.model.spreadsheets import write_table
from dileo.web.app import create_app
from measure import table

SIZES = (50, 5_000)
HOME = "http://127.0.0.1"


def make_study(folder, size):
    """Five facets, ten subclasses to a class, and definitions of 30 words."""
    draw = random.Random(0)
    words = ["".join(draw.choices("aeioubcdfglmnprst", k=7)) for _ in range(3000)]

    def text(count):
        return " ".join(draw.choices(words, k=count))

    rows = [(f"C{n}", f"C{(n - 5) // 10}" * (n >= 5), text(2), text(30)) for n in range(size)]
    write_table(folder / "scheme.csv", ("class", "parent", "label", "definition"), rows)
    study = Study.create(folder / "study", folder / "scheme.csv")
    study.papers.add(*(Paper(f"p{n}", text(8), abstract=text(200)) for n in range(6)))
    return study, [row[2] for row in rows[-6:]]


def measure(browser, study, labels):
    """By step, the milliseconds on each paper. The server runs in this process."""
    headers = {"Authorization": f"Bearer {study.team.owner_token()}"}
    client, page = TestClient(create_app(study), HOME, headers=headers), browser.new_page()
    times, served = {}, {}

    def answer(route, request):
        path = request.url.removeprefix(HOME).partition("?")[0]
        if path in ("/annotate/suggestions", "/revision"):  # they come later, and hold up nothing
            return route.abort()
        start = time.process_time()
        sent = client.request(
            request.method,
            request.url,
            content=request.post_data_buffer,
            headers={k: v for k, v in request.headers.items() if k != "accept-encoding"},
        )
        served[request.method, path] = 1000 * (time.process_time() - start)
        return route.fulfill(status=sent.status_code, headers=dict(sent.headers), body=sent.content)

    page.route("**/*", answer)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def used():
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    def note(step, milliseconds):
        times.setdefault(step, []).append(milliseconds)

    for n, label in enumerate(labels):
        page.goto(f"{HOME}/annotate?paper=p{n}")
        note("Browser: open a paper", used())  # the count starts again with each page
        page.keyboard.press("/")
        for at, key in enumerate([*label, "Enter"]):
            before = used()
            page.keyboard.press(key)
            step = "tick a class" if key == "Enter" else "each later key" if at else "first key"
            note(f"Browser: {step}", used() - before)
        page.locator("#check p").wait_for()
        assert page.locator("#codes li").count() == 1
        note("Server: the page", served["GET", "/annotate"])
        note("Server: check a tick", served["POST", "/annotate/check"])
    page.close()
    return {step: round(statistics.median(found)) for step, found in times.items()}


def main():
    results = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                results.append(measure(browser, *make_study(Path(folder), size)))
    rows = [(step, *(each[step] for each in results)) for step in results[0]]
    table(("Median CPU ms", *(f"{size:,} classes" for size in SIZES)), rows)


if __name__ == "__main__":
    main()
