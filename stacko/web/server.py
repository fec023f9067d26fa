"""The HTTP server of the browser game: one page, and a few JSON requests."""

import errno
import ipaddress
import json
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from socketserver import TCPServer
from typing import Any
from urllib.parse import urlsplit

from stacko.errors import IllegalMoveError, InputError, StackoError
from stacko.game import Record, Scenario, load_scenario
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike, parse_json
from stacko.inputs.spelling import quoted
from stacko.rules.seats import MAX_PLAYERS, MIN_PLAYERS
from stacko.views.replay.page import build_page, looks
from stacko.web.lobby import LONGEST_NAME, Lobby, OnRecord, StaleScreenError
from stacko.web.view import seating

LOOPBACK, DEFAULT_PORT = "127.0.0.1", 8642
MAX_REQUEST_BYTES = 8192

_JSON = "application/json"


@checked
def serve(
    scenario: Scenario | PathLike = "solo",
    *,
    seed: int | None = None,
    host: str = LOOPBACK,
    port: int = DEFAULT_PORT,
    on_record: Callable[[Record], None] | None = None,
) -> None:
    """Serve games until Ctrl-C. The `human` seats are played in the browser.

    Args:
        scenario: A bundled name, a TOML file or a `Scenario`.
        seed: For the first game.
        host: The address to listen on. Anyone who can reach it can move.
        port: 0 takes any free one.
        on_record: Is given each game's record once it ends or is left.
    """
    with GameServer(load_scenario(scenario), seed, host, port, on_record) as server:
        print(f"Play at {server.url} (Ctrl-C stops)", file=sys.stderr, flush=True)
        if not ipaddress.ip_address(server.socket.getsockname()[0]).is_loopback:
            print("Anyone who can reach that port can watch and move.", file=sys.stderr)
        with suppress(KeyboardInterrupt):
            server.serve_forever()


class GameServer(ThreadingHTTPServer):
    # On Windows, reusing an address would share a port with the server that already has it.
    allow_reuse_address = sys.platform != "win32"

    def __init__(
        self, scenario: Scenario, seed: int | None, host: str, port: int, on_record: OnRecord | None
    ) -> None:
        if not 0 <= port <= 65535:
            raise InputError(f"the port must be from 0 (any free one) to 65535, not {port}")
        if not host.strip():
            raise InputError(f"the host is empty; give an address such as {LOOPBACK}")
        self._host = host
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.lobby = Lobby(scenario, seed, on_record)
        limits = {"fewest": MIN_PLAYERS, "most": MAX_PLAYERS, "name": LONGEST_NAME}
        data = {"looks": looks(), "limits": limits, **seating(scenario, self.lobby.players)}
        self.page = build_page(files("stacko.web") / "static", "play", title="Stacko", data=data)
        try:
            super().__init__((host, port), _Handler)
        except (OSError, TypeError) as error:  # a host that is no name at all gives a TypeError
            self.lobby.close()
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                raise InputError(f"port {port} is in use; choose another with --port") from None
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot listen on {quoted(host)}, port {port}: {cause}") from None

    @property
    def url(self) -> str:
        host = "localhost" if self._host in ("0.0.0.0", "::") else self._host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.socket.getsockname()[1]}/"

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would wait on a reverse DNS look-up

    def server_close(self) -> None:
        super().server_close()
        self.lobby.close()

    def answers_to(self, host_header: str) -> bool:
        """Another site can point its own name at this machine, but not an address or our name."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
            machine = socket.gethostname().lower()
            if name not in ("localhost", self._host.lower(), machine, f"{machine}.local"):
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return True


class _RefusedError(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class _Handler(BaseHTTPRequestHandler):
    server: GameServer
    timeout = 30

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def handle(self) -> None:
        with suppress(ConnectionError):  # a reload drops whatever was on its way
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """A line for each request would bury the address."""

    def _answer(self, respond: Callable[[str], None]) -> None:
        try:
            self._require_own_page()
            respond(self.path.partition("?")[0])
        except _RefusedError as error:
            self._refuse(error.status, error)
        except StaleScreenError as error:
            self._refuse(HTTPStatus.PRECONDITION_FAILED, error)
        except IllegalMoveError as error:
            self._refuse(HTTPStatus.CONFLICT, error)
        except InputError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, error)
        except StackoError as error:
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, error)

    def _require_own_page(self) -> None:
        host = self.headers.get("Host", "")
        if not self.server.answers_to(host):
            reason = f"this server is not {quoted(host)}; open {self.server.url}"
            raise _RefusedError(HTTPStatus.FORBIDDEN, reason)
        if self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise _RefusedError(HTTPStatus.FORBIDDEN, "requests from other sites are refused")

    def _get(self, path: str) -> None:
        if path == "/":
            self._send(HTTPStatus.OK, "text/html", self.server.page)
        elif path == "/record.json":
            self._send(HTTPStatus.OK, _JSON, self.server.lobby.finished_record().to_json())
        else:
            raise _RefusedError(HTTPStatus.NOT_FOUND, f"there is no page {quoted(path)}")

    def _post(self, path: str) -> None:
        body, action = self._body(), path.removeprefix("/api/")
        if action not in Lobby.ACTIONS:
            raise _RefusedError(HTTPStatus.NOT_FOUND, f"there is no request {quoted(path)}")
        if self.headers.get_content_type() != _JSON:
            raise _RefusedError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"a request must be {_JSON}")
        view = self.server.lobby.handle(action, parse_json(body, "the request"))
        self._send(HTTPStatus.OK, _JSON, json.dumps(view, separators=(",", ":")))

    def _body(self) -> str:
        length = self.headers.get("Content-Length", "")
        if not (length.isascii() and length.isdigit()):
            raise _RefusedError(HTTPStatus.LENGTH_REQUIRED, "a request needs a Content-Length")
        if len(length) > 9 or int(length) > MAX_REQUEST_BYTES:
            reason = f"a request may have at most {MAX_REQUEST_BYTES} bytes"
            raise _RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
        return self.rfile.read(int(length)).decode(errors="replace")

    def _refuse(self, status: HTTPStatus, error: Exception) -> None:
        self._send(status, _JSON, json.dumps({"error": str(error)}))

    def _send(self, status: HTTPStatus, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("X-Frame-Options", "DENY")
        self.end_headers()
        self.wfile.write(body)
