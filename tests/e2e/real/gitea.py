"""conda-forge's Gitea on loopback, with everything switched off that would call another host."""
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from external import CACHE, free_port, install, running, unprivileged
from harness import Reply, Server
from mirror import send

CONFIGURATION = """
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[mailer]
ENABLED = false
[federation]
ENABLED = false
[actions]
ENABLED = false
[packages]
ENABLED = false
[oauth2]
ENABLED = false
[openid]
ENABLE_OPENID_SIGNIN = false
[indexer]
ISSUE_INDEXER_TYPE = db
[proxy]
PROXY_ENABLED = true
PROXY_URL = {dead_end}
PROXY_HOSTS = **
"""


class Gitea:
    """The user "owner" makes all changes, and "reader" is the one that pawl collects as."""

    def __init__(self, origin, database, tokens):
        self.origin, self.database, self.tokens = origin, database, tokens

    def send(self, method, path, user="owner", **body):
        headers = {"Authorization": f"token {self.tokens[user]}",
                   "Content-Type": "application/json"}
        return send(self.origin, method, f"/api/v1{path}", headers, json.dumps(body))

    def call(self, method, path, **body):
        reply = self.send(method, path, **body)
        assert reply.status < 300, reply
        return json.loads(reply.body or "null")

    def age(self, repository):
        """Makes its issues days old, an hour apart. The API cannot set their times."""
        earlier = 'created_unix - 3600 * (200 - "index")'
        with closing(sqlite3.connect(self.database, timeout=30)) as db, db:
            db.execute(f"UPDATE issue SET created_unix = {earlier}, updated_unix = {earlier}"
                       " WHERE repo_id = (SELECT id FROM repository WHERE name = ?)", [repository])


@pytest.fixture(scope="session")
def gitea():
    prefix = CACHE / "gitea"
    installed = install(prefix / "bin/gitea",
                        "micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "gitea")
    # Should Gitea call out all the same, its proxy refuses, and the suite fails.
    dead_end = Server(lambda request: Reply("", 403))
    with closing(dead_end), unprivileged() as (folder, options):
        port, settings = free_port(), folder / "app.ini"
        options["env"].update(http_proxy=dead_end.url, https_proxy=dead_end.url)
        settings.write_text(CONFIGURATION.format(port=port, folder=folder, dead_end=dead_end.url))
        shutil.chown(settings, folder.stat().st_uid)  # Gitea adds its keys to the file
        program = [shutil.copy(installed, folder), "--work-path", folder, "--config", settings]

        def command(*args):
            return subprocess.check_output([*program, *args], cwd=folder, text=True, **options)

        command("migrate")
        tokens = {}
        for user in ("owner", "reader"):
            command("admin", "user", "create", "--username", user, "--email", f"{user}@example.org",
                    "--random-password", "--must-change-password=false")
            tokens[user] = command("admin", "user", "generate-access-token", "--username", user,
                                   "--scopes", "all", "--raw").split()[-1]
        with running([*program, "web"], port, folder, **options):
            yield Gitea(f"http://127.0.0.1:{port}", folder / "gitea.db", tokens)
    assert not dead_end.requests
