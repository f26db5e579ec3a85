"""An HTTP/1.1 server on loopback with routes, a request log and injected faults."""

import re
import socket
import threading
import traceback
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from .faults import NO_REPLY, Rule
from .messages import Refusal, Reply, Request


class Server:
    """Has its address from the start, and serves inside `with`. Handlers run one at a time."""

    def __init__(self, host="127.0.0.1", ssl_context=None):
        self.log = []
        self.rules = []
        self.lock = threading.RLock()
        self._idle = threading.Condition(self.lock)
        self._in_flight = 0
        self._routes = []
        self._crashes = []
        self._listener = _Listener(self, ssl_context)
        self.host = f"{host}:{self._listener.server_address[1]}"
        self.url = f"{'https' if ssl_context else 'http'}://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._listener.shutdown()
        self._listener.server_close()
        # A client would retry this 500 like an injected one, and hide the fake's own bug.
        assert not self._crashes, f"A handler crashed:\n{self._crashes[0]}"

    def route(self, methods, pattern, handler):
        """`/:name` in the pattern passes one segment as a keyword, and `/*name` all the rest.

        The handler returns a Reply, or just its body. A later route outranks an earlier one.
        """
        regex = re.sub(r"/:(\w+)", r"/(?P<\1>[^/]+)", re.escape(pattern))
        regex = re.sub(r"/\\\*(\w+)", r"/(?P<\1>.+)", regex)
        self._routes.insert(0, (methods.split(), re.compile(regex), handler))

    def inject(self, effect, when=lambda request: True, *, every=1, times=None, after=0):
        """Of the matching requests skip `after`, then hit every nth, at most `times` times."""
        rule = Rule(effect, when, every, times, after)
        self.rules.append(rule)
        return rule

    def requests(self, when):
        return [request for request in self.log if when(request)]

    def settle(self, timeout=30):
        """Wait for delayed requests to land."""
        with self._idle:
            assert self._idle.wait_for(lambda: not self._in_flight, timeout)

    def respond(self, request):
        with self.lock:
            self.log.append(request)
            self._in_flight += 1
        try:
            with self.lock:
                rule = next((rule for rule in self.rules if rule.fires(request)), None)
            if rule:
                return rule.effect(request, lambda: self._apply(request))
            return self._apply(request)
        except Exception:
            self._crashes.append(traceback.format_exc())
            return Reply(self._crashes[-1], 500)
        finally:
            with self._idle:
                self._in_flight -= 1
                self._idle.notify_all()

    def _apply(self, request):
        for methods, regex, handler in self._routes:
            if request.method in methods and (match := regex.fullmatch(request.path)):
                segments = {name: unquote(value) for name, value in match.groupdict().items()}
                with self.lock:
                    try:
                        reply = handler(request, **segments)
                    except Refusal as refusal:
                        return refusal.reply
                return reply if isinstance(reply, Reply) else Reply(reply)
        return Reply("<h1>Page not found</h1>", 404)


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, app, ssl_context):
        self.app, self.ssl_context, self.connections = app, ssl_context, set()
        super().__init__(("127.0.0.1", 0), _Connection)

    def finish_request(self, connection, address):
        # Clients hang up, get killed and refuse certificates; ssl.SSLError is an OSError too.
        with suppress(OSError):
            if self.ssl_context:
                connection = self.ssl_context.wrap_socket(connection, server_side=True)
            self.connections.add(connection)
            with connection:
                super().finish_request(connection, address)
        self.connections.discard(connection)

    def server_close(self):
        super().server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def exchange(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, path, query, self.headers, body)
        reply = self.server.app.respond(request)
        if reply is NO_REPLY:
            self.close_connection = True
            return
        request.status = reply.status
        content_type, content = reply.encoded()
        headers = {"Content-Type": content_type, "Content-Length": len(content), **reply.headers}
        lines = [f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + content)

    do_GET = do_POST = do_PUT = do_DELETE = exchange

    def log_message(self, *args):
        pass
