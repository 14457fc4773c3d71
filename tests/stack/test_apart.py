"""`chartq gateway` and `chartq worker`, on a Redis that somebody else runs."""

import datetime as dt
import os
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import quote

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from chartq.launcher.private_redis import redis_program
from tests.support.model_server import Reply, call
from tests.support.stack import CHARTQ, eventually

PASSWORD = "p@ss/w#rd"
SCHEMA = {"resources": [{"name": "t", "schema": {"fields": [{"name": "a"}]}}]}
COUNTS = call("bar", table="t", category="a")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def write_certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), dt.datetime.now(dt.UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    day = dt.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    path.write_bytes(certificate.public_bytes(pem) + secret)


class Deployment:
    """Its Redis has a password, a port for TLS too, and no memory across restarts."""

    def __init__(self, folder, settings):
        self.folder, self.processes = folder, []
        self.port, self.tls_port, web = free_port(), free_port(), free_port()
        self.login = f":{quote(PASSWORD, safe='')}@localhost"
        self.certificate = folder / "redis.pem"
        write_certificate(self.certificate)
        self.settings = settings | {
            "CHARTQ_REDIS_URL": f"redis://{self.login}:{self.port}/3",
            "CHARTQ_STORAGE": str(folder),
            "CHARTQ_LEASE_S": "2",
        }
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{web}", timeout=60, trust_env=False)
        self.start_redis()
        self.run("gateway", "--port", str(web))
        self.run("worker", "router", CHARTQ_REDIS_URL=f"redis://{self.login}:{self.port}?db=3")
        secure = f"rediss://{self.login}:{self.tls_port}/3?ssl_ca_certs={self.certificate}"
        self.run("worker", "binding", CHARTQ_REDIS_URL=secure)

    def start_redis(self):
        options = {"bind": "127.0.0.1", "port": self.port, "requirepass": PASSWORD, "save": ""}
        options |= {"tls-port": self.tls_port, "tls-auth-clients": "no"}
        options |= {f"tls-{part}-file": self.certificate for part in ("cert", "key", "ca-cert")}
        words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        self.redis = subprocess.Popen(
            [redis_program(), *words], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        self.processes.append(self.redis)

    def run(self, *arguments, **settings):
        log = self.folder / f"{arguments[-1]}.log"
        with log.open("w") as file:
            environment = os.environ | self.settings | settings
            self.processes.append(
                subprocess.Popen([CHARTQ, *arguments], env=environment, stderr=file)
            )
        return log

    def ask(self, question):
        turn = {"dataSchema": SCHEMA, "messages": [{"role": "user", "content": question}]}
        return self.http.post("/v1/yac/completions", json=turn)

    def serving(self):
        with suppress(httpx.HTTPError):
            metrics = self.http.get("/metrics").text
            return all(f'workers{{queue="{q}"}} 1.0' in metrics for q in ("router", "binding"))


@pytest.fixture(scope="module")
def started(tmp_path_factory, model_settings):
    deployment = Deployment(tmp_path_factory.mktemp("apart"), model_settings)
    yield deployment
    for process in deployment.processes:
        process.kill()
        process.wait()


@pytest.fixture
def apart(started):
    eventually(started.serving)
    return started


def test_every_spelling_of_the_address_reaches_the_same_database(apart, model):
    assert apart.ask(model.script(COUNTS).question).json()[0]["name"] == "RenderVisualization"


def test_a_worker_does_not_trust_an_unknown_certificate(apart):
    log = apart.run(
        "worker", "filters", CHARTQ_REDIS_URL=f"rediss://{apart.login}:{apart.tls_port}/3"
    )
    eventually(lambda: "CERTIFICATE_VERIFY_FAILED" in log.read_text())
    assert "Cannot connect" in log.read_text()


def test_a_redis_that_is_silent_gets_a_503(apart):
    apart.redis.send_signal(signal.SIGSTOP)
    try:
        assert apart.http.get("/readyz").json()["code"] == "queue_unavailable"
    finally:
        apart.redis.send_signal(signal.SIGCONT)


@pytest.mark.parametrize(("returns", "code"), [(True, "job_lost"), (False, "queue_unavailable")])
def test_a_waiting_request_is_told_when_redis_loses_its_job(apart, model, returns, code):
    gate = threading.Event()
    script = model.script(Reply([COUNTS], gate=gate))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(apart.ask, script.question)
        eventually(lambda: script.requests)
        apart.redis.kill()
        apart.redis.wait()
        if returns:
            apart.start_redis()
        assert (waiting.result().status_code, waiting.result().json()["code"]) == (503, code)
    gate.set()
    if not returns:
        apart.start_redis()
