"""Bad requests get a 4xx that names the cause, and other sites get nothing."""

import json

import pytest

ASKED = [{"role": "user", "content": "number of orders by channel"}]
POINT = {"entity": "orders", "field": "channel", "filterType": "point", "pointValues": ["web"]}
RANGE = {"entity": "orders", "field": "amount", "filterType": "interval"}


def turn(**changes):
    return {"package": "demo", "messages": ASKED} | changes


def held(*fields, **more):
    schema = {"resources": [{"name": "t", "schema": {"fields": list(fields), **more}}]}
    return {"messages": ASKED, "dataSchema": schema}


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    body = response.json()
    assert body["status"] == response.status_code
    return response.status_code, body["code"], body["detail"]


BAD_TURNS = [
    ({}, 422, "messages"),
    ([], 422, "dictionary"),
    (turn(package=None), 422, "either package"),
    (turn(dataSchema={}), 422, "either package"),
    (turn(package="../demo"), 404, "no package"),
    (turn(messages=[]), 422, "messages"),
    (turn(messages=[{"role": "user", "content": " "}]), 422, "last message"),
    (turn(messages=[{"role": "user", "content": "x" * 20_001}]), 422, "20000"),
    (turn(messages=[{"role": "assistant", "tool_calls": [{}]}, *ASKED]), 422, "function"),
    (turn(timeZone="Mars/Olympus"), 422, "time zone"),
    (turn(filter=[POINT]), 422, "filter"),
    (turn(filters=[POINT | {"pointValues": []}]), 422, "pointValues"),
    (turn(filters=[POINT | {"excluded": True}]), 422, "excluded"),
    (turn(filters=[POINT | {"field": "chanel"}]), 422, '"channel"'),
    (turn(filters=[POINT | {"pointValues": ["wep"]}]), 422, '"web"'),
    (turn(filters=[POINT | {"id": "a"}] * 2), 422, "same id"),
    (turn(filters=[POINT | {"scope": {"entity": "nobody"}}]), 422, '"customers"'),
    (turn(filters=[RANGE]), 422, "intervalRange"),
    (turn(filters=[RANGE | {"intervalRange": {"min": "ten"}}]), 422, "a number"),
    (turn(filters=[RANGE | {"intervalRange": {"min": 5, "max": 1}}]), 422, "above its max"),
    (turn(filters=[RANGE | {"field": "ordered", "intervalRange": {"min": "1/2/24"}}]), 422, "date"),
    (turn(filters=[RANGE | {"field": "status", "intervalRange": {"min": "a"}}]), 422, "no range"),
    ({"messages": ASKED, "dataSchema": "{"}, 422, "dataSchema"),
    (held({"name": "a"}) | {"dataDomains": [{"entity": "t"}]}, 422, "dataDomains"),
    (held(), 422, "no schema.fields"),
    (held({"name": "a"}, {"name": "A"}), 422, "two columns"),
]


@pytest.mark.parametrize("route", ["/v1/yac/completions", "/v1/turns"])
@pytest.mark.parametrize(("body", "status", "cause"), BAD_TURNS)
def test_a_bad_turn_is_refused(stack, route, body, status, cause):
    got, _, detail = problem(stack.http.post(route, json=body))
    assert got == status
    assert cause in detail


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", b'{"a": NaN}', b'"\\ud800"', b"[" * 100_000])
def test_a_body_that_is_not_json_is_refused(stack, body):
    assert problem(stack.http.post("/v1/turns", content=body))[:2] == (400, "invalid_json")


def test_json_is_read_whatever_curl_calls_it(stack):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = stack.http.post("/v1/yac/completions", content=json.dumps(turn()), headers=form)
    assert reply.json()[0]["name"] == "RenderVisualization"


def test_a_large_body_is_refused_with_or_without_a_length(stack):
    chunks = [b" " * 2**20] * 17
    for content in (b"".join(chunks), iter(chunks)):
        assert problem(stack.http.post("/v1/turns", content=content))[:2] == (413, "too_large")


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("barr", {}, "unknown_tool"),
        ("bar", {"category": "channel"}, "invalid_arguments"),
        ("bar", {"table": "orders", "category": "id"}, "too_many_categories"),
        ("bar", {"table": "orders", "category": "channel", "aggregate": "sum"}, "missing_value"),
        ("bar", {"table": "orders", "category": "channel", "time_unit": "day"}, "not_a_date"),
        ("bar", {"table": "orders", "category": "a\x00b"}, "unknown_column"),
        ("kpi", {"table": json.loads("[" * 150 + "]" * 150)}, "invalid_request"),
    ],
)
def test_a_bad_chart_is_refused(stack, tool, arguments, code):
    body = {"package": "demo", "tool": tool, "toolArgs": arguments}
    assert problem(stack.http.post("/v1/yac/vis_instantiate", json=body))[:2] == (422, code)


@pytest.mark.parametrize("scale", [1e-300, 1e308])
def test_an_absurd_scale_is_refused(stack, scale):
    chart = {"package": "demo", "tool": "kpi", "toolArgs": {"table": "orders"}, "format": "png"}
    assert "scale" in problem(stack.http.post("/v1/export", json=chart | {"scale": scale}))[2]


def test_a_bad_upload_is_refused_and_leaves_nothing(stack):
    post, csv = stack.http.post, ("t.csv", "a\n1\n")
    cut = b'--b\r\nContent-Disposition: form-data; name="files"; filename="t.csv"\r\n\r\na\n1'
    multipart = {"Content-Type": "multipart/form-data; boundary=b"}
    replies = {
        "not_multipart": post("/v1/packages", json={}),
        "no_files": post("/v1/packages", files={"file": csv}),
        "invalid_options": post("/v1/packages", files={"files": csv}, data={"options": "{"}),
        "invalid_multipart": post("/v1/packages", content=cut, headers=multipart),
    }
    assert [problem(reply)[1] for reply in replies.values()] == list(replies)
    assert problem(stack.upload({"empty.csv": ""}))[0] == 422


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/v1/jobs/nothing", 404),
        ("GET", "/v1/jobs/a:events/events", 404),
        ("DELETE", "/v1/jobs/%2e%2e", 404),
        ("GET", "/v1/jobs/a?wait=soon", 422),
        ("GET", "/v1/jobs/a?wait=nan", 422),
        ("GET", "/v1/packages/a%00b", 404),
        ("DELETE", "/v1/packages/nothing", 404),
        ("GET", "/v1/yac/metadata", 422),
        ("GET", "/v1/turns", 405),
        ("GET", "/v2", 404),
    ],
)
def test_a_bad_address_is_refused(stack, method, path, status):
    assert problem(stack.http.request(method, path))[0] == status


def test_packages_are_listed_read_and_deleted(stack):
    made = stack.upload({"t.csv": "a,b\nx,1\n"}).json()
    address = f"/v1/packages/{made['id']}"
    assert made in stack.http.get("/v1/packages").json()
    assert stack.http.get(address).json() == made
    assert stack.http.delete(address).status_code == 204
    assert stack.http.get(address).status_code == 404
    assert stack.ask("total b by a", package=made["id"]).status_code == 404


def test_an_upload_can_be_a_job(stack):
    accepted = stack.upload({"t.csv": "a,b\nx,1\n"}, headers={"Prefer": "respond-async"})
    assert accepted.status_code == 202
    [outcome] = stack.job(accepted.json()["id"])["outcomes"]
    assert outcome["name"] == "DataAcquired"
    package = stack.http.get(f"/v1/packages/{outcome['arguments']['package']}").json()
    assert package["tables"][0]["rows"] == 1


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test", "[", ""])
def test_another_host_name_is_refused(stack, host):
    assert problem(stack.http.get("/v1/packages", headers={"Host": host}))[1] == "invalid_host"


@pytest.mark.parametrize("origin", ["http://example.test", "http://127.0.0.1:1", "null"])
def test_another_origin_is_refused(stack, origin):
    reply = stack.upload({"t.csv": "a\n1\n"}, headers={"Origin": origin})
    assert problem(reply)[:2] == (403, "cross_origin")
    assert "access-control-allow-origin" not in reply.headers


def test_the_gateways_own_page_may_call_it(stack):
    assert stack.http.get("/v1/packages", headers={"Origin": stack.url}).status_code == 200
    assert stack.http.get("/healthz", headers={"Host": "localhost:1"}).status_code == 200


def test_the_api_page_has_typed_outcomes_and_needs_no_other_host(stack):
    document = stack.http.get("/openapi.json").json()
    reply = document["paths"]["/v1/yac/completions"]["post"]["responses"]["200"]
    kinds = reply["content"]["application/json"]["schema"]["items"]["discriminator"]["mapping"]
    assert {"RenderVisualization", "FilterData", "FreeTextExplain", "Rebuff"} <= set(kinds)
    assert "://" not in stack.http.get("/docs").text


def test_metrics_count_workers(stack):
    assert 'chartq_workers{queue="router"} 1.0' in stack.http.get("/metrics").text
