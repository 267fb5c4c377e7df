"""The proxy's sockets inside one jail: a resolver, and a listener for each destination.

Every name gets an address of its own, so the address that a client connects to gives the name back.
"""
import asyncio
import ipaddress
import socket
import struct

from lab_policy import LOOPBACK, address_of

FIRST_ADDRESS = ipaddress.ip_address("198.18.0.1")
NAMES_MAX = 60000
IP_PKTINFO, IP_FREEBIND = 8, 15
TYPE_A, NO_SUCH_NAME = 1, 3


def parse_question(packet):
    """The name asked for, the type, and the offset at which the question ends."""
    labels, at = [], 12
    while packet[at]:
        labels.append(packet[at + 1:at + 1 + packet[at]].decode("latin-1"))
        at += 1 + packet[at]
    return ".".join(labels), struct.unpack_from("!HH", packet, at + 1)[0], at + 5


class Relay:
    def __init__(self, policy, descriptors, record, serve):
        self.policy, self.record, self.serve = policy, record, serve
        self.loop = asyncio.get_running_loop()
        self.resolver, *self.spare = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        self.open, self.addresses, self.names = [self.resolver], {}, {}
        self.resolver.setsockopt(socket.IPPROTO_IP, IP_PKTINFO, 1)
        self.resolver.setblocking(False)
        self.resolver.bind(("0.0.0.0", 53))
        self.loop.add_reader(self.resolver, self.answer_query)
        if policy.answers_all:
            self.listen("0.0.0.0", 80)
            self.listen("0.0.0.0", 443)
        for host, port in policy.allowed:
            for address in LOOPBACK if host == "localhost" else [address_of(host) or self.address_for(host)]:
                self.listen(str(address), port)

    def close(self):
        for each in self.open:
            self.loop.remove_reader(each)
        for each in self.open + self.spare:
            each.close()

    def address_for(self, name):
        if name not in self.addresses and len(self.addresses) < NAMES_MAX:
            self.addresses[name] = FIRST_ADDRESS + len(self.addresses)
            self.names[str(self.addresses[name])] = name
        return self.addresses.get(name)

    def listen(self, address, port):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        listener = next((each for each in self.spare if each.family == family), None)
        if not listener:
            return
        try:
            listener.setsockopt(socket.IPPROTO_IP, IP_FREEBIND, 1)
            listener.bind((address, port))
        except OSError:  # The port is open already, by the proxy or by the server itself.
            return
        listener.listen()
        listener.setblocking(False)
        self.spare.remove(listener)
        self.open.append(listener)
        self.loop.add_reader(listener, self.accept, listener)

    def expect(self, host, port):
        """The trace shows a connect on its way. Loopback is left to the server's own listeners."""
        address = address_of(host)
        if address and port and not address.is_loopback and not address.is_unspecified:
            self.listen(str(address), port)

    def accept(self, listener):
        try:
            connection, _ = listener.accept()
        except OSError:
            return
        address, port = connection.getsockname()[:2]
        self.serve(connection, self.names.get(address, address), port)

    def answer_query(self):
        try:
            packet, arrival, _, client = self.resolver.recvmsg(65535, 64)
        except OSError:
            return
        try:
            asked, kind, end = parse_question(packet)
        except (IndexError, struct.error):
            self.record("dns", host="(malformed query)", declared=False, body=packet)
            return
        name = asked.lower()
        declared = self.policy.knows_name(name)
        address = self.address_for(name) if declared or self.policy.answers_all else None
        self.record("dns", host=asked, query_type=kind, declared=declared, address=address and str(address),
                    refusal=None if address else "the name is not allowed", body=packet[end:])
        answer = b""
        if address and kind == TYPE_A:
            answer = struct.pack("!HHHIH", 0xc00c, TYPE_A, 1, 60, 4) + address.packed
        header = struct.pack("!HHHHH", 0x8180 | (0 if address else NO_SUCH_NAME), 1, bool(answer), 0, 0)
        try:  # From the address that was asked, whichever resolver the client thinks that is.
            self.resolver.sendmsg([packet[:2], header, packet[12:end], answer], arrival, 0, client)
        except OSError:
            pass
