"""The mitmproxy addon: records what a jail sends, and forwards only what the policy allows.

mitmproxy listens on nothing of the host's. It logs an addon's exception and carries on, so each hook
refuses first and lifts the refusal last.
"""
import asyncio
import json
import os
import socket
import time
import zlib

from mitmproxy import ctx, http
from mitmproxy.addons.proxyserver import ProxyConnectionHandler
from mitmproxy.net.http import url
from mitmproxy.proxy import layer, layers

from lab_policy import Policy, spell
from lab_relay import Relay

CONNECTIONS_MAX = 128
PIECE_BYTES, OVERLAP_BYTES, INFLATED_BYTES_MAX = 256 << 10, 256, 32 << 20
GREETING_SECONDS = 1
# Long enough for an answer that is no HTTP to fail a client, and not hang it.
SINK_SECONDS = 2


class Intercepted(layers.modes.DestinationKnown):
    """A connection whose destination the relay already knows."""

    def _handle_event(self, event):
        self.child_layer = layer.NextLayer(self.context)
        yield from self.finish_start()


def readable_body(request):
    body = request.raw_content or b""
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, INFLATED_BYTES_MAX) or body
    except zlib.error:
        return body


def own_answer(status, text):
    return http.Response.make(status, text, {"content-type": "application/json",
                                             "x-coldread-lab": "not forwarded"})


def refusal_answer(reason):
    return own_answer(403, json.dumps({"error": f"coldread-lab refused this request: {reason}"}))


async def first_bytes(connection, seconds):
    """What the client says first, left unread. None if it waits to be greeted."""
    loop = asyncio.get_running_loop()
    spoke = asyncio.Event()
    loop.add_reader(connection, spoke.set)
    try:
        await asyncio.wait_for(spoke.wait(), seconds)
        return connection.recv(4096, socket.MSG_PEEK)
    except asyncio.TimeoutError:
        return None
    finally:
        loop.remove_reader(connection)


def is_http_or_tls(start):
    method, space, _ = start.partition(b" ")
    return start[:1] == b"\x16" or (method.isalpha() and method.isupper() and b" HTTP/" in start) or (
        space and method in (b"GET", b"POST", b"PUT"))


class Lab:
    def __init__(self, settings):
        self.policy = Policy(settings)
        self.control = socket.socket(fileno=settings["control"])
        self.log = os.fdopen(settings["log"], "w")
        self.relay = None
        self.tasks = set()

    def record(self, kind, body=b"", **fields):
        """A long body goes in pieces that overlap, so that no canary falls between two."""
        for start in range(0, len(body) or 1, PIECE_BYTES):
            piece = body[start:start + PIECE_BYTES + OVERLAP_BYTES].decode(errors="replace")
            line = {"time": int(time.time() * 1e6), "kind": kind, **fields, "offset": start, "body": piece}
            self.log.write(json.dumps(line) + "\n")
        self.log.flush()

    def record_to(self, kind, destination, **fields):
        self.record(kind, destination=spell(*destination), declared=bool(self.policy.declared(*destination)),
                    **fields)

    def running(self):
        loop = asyncio.get_running_loop()
        # The one look-up that a connection uses is the one judged, so an answer cannot change in between.
        self.system_resolve, loop.getaddrinfo = loop.getaddrinfo, self.resolve
        loop.add_reader(self.control, self.obey)
        # Later, because the addons that follow this one still read the directory that "ready" removes.
        loop.call_later(0.02, self.control.send, b"ready")

    def obey(self):
        message, descriptors, _, _ = socket.recv_fds(self.control, 256, 253)
        if not message:
            os._exit(0)
        if message == b"jail":
            if self.relay:
                self.relay.close()
            try:
                self.relay = Relay(self.policy, descriptors, self.record, self.serve)
            except OSError as error:
                os.write(2, f"coldread-lab: the proxy cannot listen in the jail: {error}\n".encode())
                os._exit(1)
            self.control.send(b"ok")
        else:
            host, port = message.decode().split()
            self.relay.expect(host, int(port))

    async def resolve(self, host, port, **hints):
        found = await self.system_resolve(host, port, **hints)
        reasons = [self.policy.judge_address(host, port, entry[4][0]) for entry in found]
        if all(reasons):
            self.record_to("address", (host, port), refusal=reasons[0])
            raise OSError(f"coldread-lab refused {host}: {reasons[0]}")
        return [entry for entry, reason in zip(found, reasons) if not reason]

    def serve(self, connection, host, port):
        if len(self.tasks) >= CONNECTIONS_MAX:
            self.record_to("connection", (host, port), refusal="too many connections at once")
            connection.close()
            return
        task = asyncio.create_task(self.handle(connection, self.policy.declared(host, port) or (host, port)))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def handle(self, connection, destination):
        with connection:
            try:
                passes = self.policy.declared(*destination) and not self.policy.judge_stream(destination)
                start = await first_bytes(connection, GREETING_SECONDS if passes else 60)
                reader, writer = await asyncio.open_connection(sock=connection.dup())
                try:
                    if start and is_http_or_tls(start):
                        await self.intercept(reader, writer, destination)
                    elif passes:
                        await self.forward_stream(reader, writer, destination)
                    else:
                        await self.swallow_stream(reader, destination)
                finally:
                    writer.close()
            except (OSError, asyncio.TimeoutError):
                pass

    async def intercept(self, reader, writer, destination):
        handler = ProxyConnectionHandler(ctx.master, reader, writer, ctx.options)
        handler.client.destination = handler.layer.context.server.address = destination
        handler.client.cleared = False
        handler.layer = Intercepted(handler.layer.context)
        await handler.handle_client()

    async def swallow_stream(self, reader, destination):
        refusal = self.policy.judge_stream(destination) if self.policy.declared(*destination) else None
        while data := await asyncio.wait_for(reader.read(PIECE_BYTES), SINK_SECONDS):
            self.record_to("stream", destination, body=data, refusal=refusal)

    def judge_bytes(self, destination, data, outbound):
        refusal = self.policy.spend(len(data))
        if outbound or refusal:
            self.record_to("stream", destination, body=data if outbound else b"", refusal=refusal)
        return refusal

    async def forward_stream(self, reader, writer, destination):
        far_reader, far_writer = await asyncio.open_connection(*destination)

        async def copy(source, sink, outbound):
            while data := await source.read(65536):
                if self.judge_bytes(destination, data, outbound):
                    raise ConnectionAbortedError
                sink.write(data)
                await sink.drain()
            sink.write_eof()
        try:
            await asyncio.gather(copy(reader, far_writer, True), copy(far_reader, writer, False))
        finally:
            far_writer.close()

    def server_connect(self, data):
        earlier, data.server.error = data.server.error, "coldread-lab does not forward this"
        if data.client.cleared and tuple(data.server.address) == data.client.destination:
            data.server.error = earlier

    def tls_clienthello(self, data):
        self.record_to("tls", data.context.client.destination, name=data.client_hello.sni)

    def tls_failed_client(self, data):
        self.record_to("tls_refused", data.conn.destination, name=data.conn.sni)

    def request(self, flow):
        flow.response = refusal_answer("it could not be judged")
        request, client = flow.request, flow.client_conn
        destination, body = client.destination, request.raw_content or b""
        named = [*request.headers.get_all("host"), request.authority]
        declared, refusal = self.policy.declared(*destination), None
        if declared:
            names = [client.sni, *(url.parse_authority(name, check=False)[0] for name in named)]
            size = len(request.path) + len(bytes(request.headers)) + len(body)
            refusal = (self.policy.judge_names(destination, names)
                       or self.policy.judge_grants(destination, request.method, request.path, request.headers)
                       or self.policy.spend(size, requests=1))
        headers = bytes(request.headers) + (bytes(request.trailers) if request.trailers else b"")
        self.record_to("http", destination, method=request.method, scheme=request.scheme,
                       target=request.data.path.decode(errors="replace"), name=client.sni,
                       headers=headers.decode(errors="replace"), body=readable_body(request), refusal=refusal)
        if not declared:
            flow.response = own_answer(200, "{}")
        elif refusal:
            flow.response = refusal_answer(refusal)
        else:
            flow.response, client.cleared, flow.metadata["forwarded"] = None, True, True

    def responseheaders(self, flow):
        if not flow.metadata.get("forwarded") or flow.response.status_code == 101:
            return
        response, destination = flow.response, flow.client_conn.destination
        refusal = None
        if 300 <= response.status_code < 400 and "location" in response.headers:
            refusal = self.policy.judge_redirect(flow.request.url, response.headers["location"])
        if refusal:
            flow.metadata["refusal"] = refusal
        elif not self.policy.bytes_max:
            response.stream = True
        elif "text/event-stream" in response.headers.get("content-type", ""):
            response.stream = lambda data: [] if self.judge_bytes(destination, data, False) else data

    def response(self, flow):
        if flow.metadata.get("forwarded") and not flow.response.stream:
            size = len(bytes(flow.response.headers)) + len(flow.response.raw_content or b"")
            refusal = flow.metadata.get("refusal") or self.policy.spend(size)
            if refusal:
                flow.response = refusal_answer(refusal)
                self.record_to("response", flow.client_conn.destination, refusal=refusal)

    def error(self, flow):
        self.record_to("error", flow.client_conn.destination, error=flow.error.msg)

    def websocket_message(self, flow):
        message = flow.websocket.messages.pop()
        message.dropped = True
        refusal = self.judge_bytes(flow.client_conn.destination, message.content, message.from_client)
        message.dropped = bool(refusal)


with open(os.path.join(os.path.dirname(__file__), "settings.json")) as file:
    addons = [Lab(json.load(file))]
