"""Serves the application, and answers every waiting request before it stops."""

import socket

import uvicorn

from chartq_core.settings import Settings
from chartq_gateway.app import create_app

_TO_ANSWER_S = 2


def serve(settings: Settings, bound: socket.socket, drain_s: int) -> None:
    """Work until SIGTERM, then give the requests under way `drain_s` to end."""
    app = create_app(settings)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # uvicorn answers a request that outlasts its patience with a bare 500.
            app.state.context.desk.close_within(drain_s - _TO_ANSWER_S)
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        backlog=4096,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=drain_s,
    )
    Server(config).run(sockets=[bound])
