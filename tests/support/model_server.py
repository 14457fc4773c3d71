"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {
    "prompt_tokens": 100,
    "completion_tokens": 10,
    "total_tokens": 110,
    "prompt_tokens_details": {"cached_tokens": 40},
    "completion_tokens_details": {"reasoning_tokens": 3},
}


def call(name, /, **arguments):
    return {
        "id": "c",
        "type": "function",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }


@dataclass
class Reply:
    """Anything but plain calls: prose, an error, a delay or a wait for the test's word."""

    calls: list = field(default_factory=list)
    content: str | None = None
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)
    delay: float = 0
    gate: threading.Event | None = None


@dataclass
class Script:
    question: str
    replies: list
    requests: list = field(default_factory=list)
    headers: list = field(default_factory=list)
    sizes: list = field(default_factory=list)
    times: list = field(default_factory=list)

    def said(self, number=-1):
        """All the text of one request's messages."""
        return json.dumps(self.requests[number]["messages"], ensure_ascii=False)

    def tools(self, number=-1):
        return [tool["function"]["name"] for tool in self.requests[number]["tools"]]

    def answers(self, number=-1):
        return [m["content"] for m in self.requests[number]["messages"] if m["role"] == "tool"]


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.scripts = {}
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def script(self, *replies, question="a question"):
        """Each reply is a call, a list of calls or a `Reply`. The last one repeats."""
        marker = uuid.uuid4().hex.translate(str.maketrans("0123456789", "ghijklmnop"))
        script = Script(f"{question} ({marker})", list(replies))
        self.scripts[script.question] = script
        return script

    def handle_error(self, request, client_address):
        """A worker that is killed in mid-call breaks its connection, as some tests intend."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(raw)
        asked = [m["content"] for m in reversed(request["messages"]) if m["role"] == "user"]
        script = next(self.server.scripts[text] for text in asked if text in self.server.scripts)
        reply = script.replies[min(len(script.requests), len(script.replies) - 1)]
        script.headers.append(self.headers)
        script.sizes.append(len(raw))
        script.times.append(time.monotonic())
        script.requests.append(request)
        if not isinstance(reply, Reply):
            reply = Reply(reply if isinstance(reply, list) else [reply])
        time.sleep(reply.delay)
        if reply.gate:
            reply.gate.wait(60)
        message = {"role": "assistant", "content": reply.content, "tool_calls": reply.calls or None}
        completion = {"model": "scripted", "choices": [{"message": message}], "usage": USAGE}
        body = json.dumps(completion if reply.body is None else reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
