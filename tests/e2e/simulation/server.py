"""As little HTTP as pawl needs, on one thread, since http.server would cost more than pawl does."""
import json
import select
import socket
import struct
from dataclasses import dataclass

SILENCE_LIMIT = 60


@dataclass
class Reply:
    body: object  # bytes, or anything else to send as JSON
    status: int = 200
    headers: str = ""
    broken: str = None  # "reset" or "cut"

    def encode(self, date):
        body = self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()
        return (f"HTTP/1.1 {self.status} -\r\nDate: {date}\r\nContent-Type: application/json\r\n"
                f"{self.headers}Content-Length: {len(body)}\r\n\r\n").encode() + body


class Server:
    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"

    def serve(self, handler, date, until):
        """Answers with handler(target) until the file `until` can be read."""
        received = {}
        try:
            while True:
                ready = select.select([until, self.listener, *received], [], [], SILENCE_LIMIT)[0]
                if not ready:
                    raise TimeoutError(f"no request and no exit in {SILENCE_LIMIT} s")
                if ready[0] is until:
                    return
                if ready[0] is self.listener:
                    received[self.listener.accept()[0]] = b""
                elif not self.exchange(ready[0], received, handler, date):
                    del received[ready[0]]
                    ready[0].close()
        finally:
            while select.select([self.listener], [], [], 0)[0]:
                self.listener.accept()[0].close()
            for connection in received:
                connection.close()

    def exchange(self, connection, received, handler, date):
        """False if the connection is to be closed."""
        try:
            data = connection.recv(65536)
            received[connection] += data
            if not received[connection].endswith(b"\r\n\r\n"):
                return bool(data)
            reply = handler(received[connection].split(b" ", 2)[1].decode())
            received[connection] = b""
            if reply is None:
                return False
            if reply.broken == "reset":
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            else:
                connection.sendall(reply.encode(date)[:-3 if reply.broken else None])
            return not reply.broken
        except ConnectionError:
            return False

    def close(self):
        self.listener.close()
