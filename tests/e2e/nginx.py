"""Debian's nginx on loopback, run as an ordinary user, and certificates for it."""
import json
import os
import shutil
import socket
import subprocess

import pytest
from harness import wait_until

PROGRAM = shutil.which("nginx", path=os.environ.get("PATH", "") + ":/usr/sbin")
needs_nginx = pytest.mark.skipif(not PROGRAM, reason="nginx is not installed")

CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 512; }}
http {{
    types {{ application/json json; text/html html; text/csv csv; application/xml xml; }}
    log_format lines escape=json '{{"at": $msec, "status": $status, "target": "$request_uri",'
        '"protocol": "$server_protocol", "client": "$ssl_client_s_dn",'
        '"encoding": "$sent_http_content_encoding", "connection": $connection}}';
    access_log access.log lines;
    {temporary}
    keepalive_requests 1000000;
    {http}
    server {{
        listen 127.0.0.1:{port} {listen};
        root www;
        {server}
    }}
}}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Authority:
    """A private certificate authority, whose own certificate is the file .cert."""

    def __init__(self, folder, name="ca"):
        self.folder = folder
        self.cert, self.key = self.make(name, [])

    def make(self, name, options):
        cert, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        files = ["-subj", f"/CN={name}", "-out", cert, "-keyout", key]
        subprocess.run(command.split() + files + options, check=True, capture_output=True)
        return cert, key

    def issue(self, name, valid_for="IP:127.0.0.1"):
        """The paths of a new certificate and its key."""
        extensions = [f"subjectAltName={valid_for}", "basicConstraints=CA:FALSE"]
        options = [word for extension in extensions for word in ("-addext", extension)]
        return self.make(name, ["-CA", self.cert, "-CAkey", self.key, *options])


class Nginx:
    """Serves the folder .www at .url. http and server are directives for those two blocks, and
    tls is a certificate and its key. Use it in a with statement."""

    def __init__(self, folder, http="", server="", tls=None, http2=False):
        port = free_port()
        self.folder = folder / f"nginx-{port}"
        self.www = self.folder / "www"
        self.www.mkdir(parents=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{port}"
        if tls:
            server = f"ssl_certificate {tls[0]}; ssl_certificate_key {tls[1]}; {server}"
        listen = " ".join(["ssl"] * bool(tls) + ["http2"] * http2)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            CONFIG.format(port=port, listen=listen, http=http, server=server, temporary=temporary)
        )

    def __enter__(self):
        command = [PROGRAM, "-p", self.folder, "-c", "nginx.conf", "-e", "error.log"]
        self.process = subprocess.Popen(command)
        # It writes the file once it is listening.
        wait_until(lambda: (self.folder / "nginx.pid").exists() or self.process.poll() is not None)
        assert self.process.poll() is None, (self.folder / "error.log").read_text()
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.wait()

    def pages(self, count, size=1):
        """Writes /1.json and on, each {"items": […], "next": …}. Ids count from 1."""
        for page in range(1, count + 1):
            ids = range((page - 1) * size + 1, page * size + 1)
            following = f"{page + 1}.json" if page < count else None
            body = {"items": [{"id": id} for id in ids], "next": following}
            (self.www / f"{page}.json").write_text(json.dumps(body))

    @property
    def requests(self):
        """The access log. It is complete only after the with statement."""
        return [json.loads(line) for line in (self.folder / "access.log").read_text().splitlines()]
