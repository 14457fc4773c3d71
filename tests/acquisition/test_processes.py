"""Uploads and corrections through the gateway, the queue and a real worker."""

import json

import pytest

from tests.support.stack import eventually


@pytest.fixture(scope="module")
def small(start_stack):
    return start_stack(CHARTQ_LEASE_S="2", CHARTQ_MAX_COLUMNS="3")


def test_an_ambiguity_is_settled_by_an_option_and_a_type_by_a_correction(small):
    files = {"t.csv": "day,price\n03/04/2025,1.50\n"}
    refused = small.upload(files)
    assert (refused.status_code, refused.json()["code"]) == (422, "ambiguous_date")

    package = small.upload(files, data={"options": json.dumps({"dateOrder": "dmy"})}).json()["id"]
    fix = {"tables": {"t": {"columns": {"price": {"type": "string"}}}}}
    corrected = small.http.patch(f"/v1/packages/{package}", json=fix).raise_for_status().json()
    assert (corrected["id"], corrected["version"]) == (package, 2)
    day, price = small.http.get("/v1/yac/metadata", params={"package": package}).json()[
        "dataDomains"
    ]
    assert (day["domain"]["min"], price["domain"]["values"]) == ("2025-04-03", ["1.50"])


def test_a_limit_is_a_setting(small):
    response = small.upload({"t.csv": "a,b,c,d\n1,2,3,4\n"})
    assert (response.status_code, response.json()["code"]) == (413, "too_many_columns")


def test_an_upload_outlives_its_worker(small):
    rows = 1_000_000
    text = "n,label\n" + "".join(f"{n},row {n}\n" for n in range(rows))
    job = small.upload({"t.csv": text}, headers={"Prefer": "respond-async"}).json()["id"]
    eventually(lambda: small.job(job, wait=0).get("progress"))
    small.kill("acquisition")
    assert small.http.get(f"/v1/packages/{job}").status_code == 404

    [outcome] = small.job(job)["outcomes"]
    assert outcome["arguments"]["tables"][0]["rows"] == rows
    assert small.http.get(f"/v1/packages/{job}").json()["version"] == 1
