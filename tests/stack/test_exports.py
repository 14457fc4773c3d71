"""Re-binding, batches and files, over HTTP."""

import csv
import io
import shutil
import struct

import pytest
from playwright.sync_api import sync_playwright

from tests.support.local import pairs
from tests.support.pictures import marks

COUNTS = {"tool": "bar", "toolArgs": {"table": "orders", "category": "channel"}}
PAID = {"entity": "orders", "field": "status", "filterType": "point", "pointValues": ["paid"]}
SCRIPT = "</script><script>document.title='run'</script>"
HOSTILE = ["=1+1", "+SUM(A1)", "@cmd", "-2+3", SCRIPT, "东区", "a\x01b"]
ODD_NAME = '=x\\"+(document.title=1)+"'


@pytest.fixture(scope="module")
def hostile(stack):
    text = io.StringIO()
    csv.writer(text).writerows([[ODD_NAME, "n"], *([v, -i] for i, v in enumerate(HOSTILE, 1))])
    package = stack.upload({"t.csv": text.getvalue()}).json()["id"]
    return {"package": package, "tool": "bar", "toolArgs": {"category": ODD_NAME, "value": "n"}}


@pytest.fixture(scope="module")
def open_page(tmp_path_factory):
    """Opens HTML in Chromium, west of UTC. Returns the page and what it fetched or logged."""
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)

        def opened(html):
            (path := tmp_path_factory.mktemp("page") / "chart.html").write_bytes(html)
            page, trouble = browser.new_page(timezone_id="America/Los_Angeles"), []
            page.on("request", lambda sent: sent.url == path.as_uri() or trouble.append(sent.url))
            page.on("console", lambda said: said.type == "error" and trouble.append(said.text))
            page.on("pageerror", trouble.append)
            page.goto(path.as_uri())
            return page, trouble

        yield opened
        browser.close()


def export(stack, chart, format, **more):
    return stack.http.post("/v1/export", json={"package": "demo", "format": format} | chart | more)


def test_a_chart_is_rebuilt_under_other_filters_with_no_model_call(model_stack, demo_frames):
    body = {"package": "demo", "filters": [PAID]} | COUNTS
    chart = model_stack.http.post("/v1/yac/vis_instantiate", json=body).json()
    paid = demo_frames["orders"].query("status == 'paid'")
    assert pairs(chart) == paid.channel.value_counts().to_dict()
    tweaks = {tweak["param"]: tweak for tweak in chart["meta"]["tweakable_params"]}
    assert tweaks["category"]["value"] == "channel"
    assert "customers.country" in tweaks["category"]["choices"]


def test_a_batch_pages_tables_and_fails_chart_by_chart(stack, demo_frames):
    listed = {"tool": "rows", "toolArgs": {"table": "orders", "columns": ["id"]}}
    queries = [
        {"vizId": "bars"} | COUNTS,
        {"vizId": "page", "offset": 200} | listed,
        {"vizId": "bad", "tool": "bar", "toolArgs": {"table": "orders", "category": "no"}},
    ]
    body = {"package": "demo", "filters": [PAID], "queries": queries}
    results = stack.http.post("/v1/yac/query", json=body).json()["results"]

    paid = demo_frames["orders"].query("status == 'paid'")
    assert results["bars"]["columns"] == ["channel", "count"]
    assert dict(results["bars"]["rows"]) == paid.channel.value_counts().to_dict()
    assert [row[0] for row in results["page"]["rows"]] == list(paid.id[200:300])
    assert f"Rows 201 to 300 of {len(paid):,} are shown." in results["page"]["notes"]
    assert results["bad"]["error"]["code"] == "unknown_column"


def test_pictures(stack):
    small, large = (export(stack, COUNTS, "png", scale=scale).content for scale in (1, 3))
    widths = [struct.unpack(">I", png[16:20])[0] for png in (small, large)]
    assert widths[1] == 3 * widths[0]
    assert export(stack, COUNTS, "png", scale=500).json()["code"] == "invalid_scale"
    assert export(stack, COUNTS, "pdf").content.startswith(b"%PDF")
    dark = export(stack, COUNTS, "svg", theme="dark")
    assert dark.headers["content-type"] == "image/svg+xml"
    assert marks(dark.text)["rect"] == 3
    assert dark.text != export(stack, COUNTS, "svg").text


def test_a_spec_file_is_the_charts_spec(stack):
    chart = stack.http.post("/v1/yac/vis_instantiate", json={"package": "demo"} | COUNTS).json()
    assert export(stack, COUNTS, "json").json() == chart["arguments"]["spec"]


def test_a_tables_file_has_every_row(stack):
    listed = {"tool": "rows", "toolArgs": {"table": "orders"}}
    assert len(export(stack, listed, "csv").text.splitlines()) == 3001
    assert len(export(stack, listed, "json").json()["rows"]) == 3000


def test_text_in_a_csv_stays_text(stack, hostile):
    content = export(stack, hostile, "csv").content
    _, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [label for label, _ in rows] == [*(f"'{text}" for text in HOSTILE[:4]), *HOSTILE[4:]]
    assert [float(n) for _, n in rows] == list(range(-1, -8, -1))
    listed = export(stack, hostile, "csv", tool="rows", toolArgs={}).content.decode("utf-8-sig")
    assert next(csv.reader(io.StringIO(listed)))[0] == f"'{ODD_NAME}"


def test_odd_text_can_be_a_picture(stack, hostile):
    assert marks(export(stack, hostile, "svg").text)["rect"] == len(HOSTILE)
    assert export(stack, hostile, "png").content.startswith(b"\x89PNG")
    assert b"CJK" in export(stack, hostile, "pdf").content


def test_a_page_draws_offline_and_runs_no_data(stack, hostile, open_page):
    page, trouble = open_page(export(stack, hostile, "html").content)
    page.wait_for_selector(".role-mark path")
    assert page.locator(".role-mark path").count() == len(HOSTILE)
    assert ODD_NAME in page.locator(".role-axis-title text").all_text_contents()
    assert page.title() == f"Total n by {ODD_NAME}"
    table, more = open_page(export(stack, hostile, "html", tool="rows", toolArgs={}).content)
    assert SCRIPT in table.locator("td").all_text_contents()
    assert trouble + more == []


def test_march_is_march_in_a_browser_west_of_utc(stack, open_page):
    package = stack.upload({"t.csv": "day,n\n2025-03-01,5\n2025-04-01,7\n"}).json()["id"]
    chart = {"package": package, "tool": "line", "toolArgs": {"x": "day", "time_unit": "month"}}
    page, trouble = open_page(export(stack, chart, "html").content)
    page.locator(".mark-symbol.role-mark path").first.hover(force=True)
    assert "Mar 2025" in page.locator("#vg-tooltip-element").inner_text()
    assert page.locator(".role-axis-label text").all_text_contents()[:2] == ["Mar 2025", "Apr 2025"]
    assert trouble == []
