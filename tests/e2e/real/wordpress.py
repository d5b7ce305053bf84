"""Debian's WordPress, PHP and MariaDB. PHP listens on loopback, and MariaDB on a socket file."""
import base64
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from external import free_port, running, unprivileged
from mirror import send

# wordpress.php switches WordPress's own requests off, and this takes away the means to make any.
PHP = ["php", "-d", "allow_url_fopen=0", "-d", "opcache.enable_cli=1", "-d", "disable_functions="
       "curl_exec,curl_multi_exec,fsockopen,stream_socket_client,gethostbyname,mail"]
INSTALL = """
    require ABSPATH . 'wp-admin/includes/upgrade.php';
    wp_install('Test', 'owner', 'owner@example.org', false);
    update_option('permalink_structure', '/%postname%/');
    wp_insert_user(['user_login' => 'reader', 'user_pass' => wp_generate_password()]);
    return array_map(
        fn($id) => WP_Application_Passwords::create_new_application_password(
            $id, ['name' => 'tests'])[0],
        ['owner' => 1, 'reader' => 2]);
"""


class WordPress:
    """The user "owner" makes all changes. pawl collects as "reader", or as nobody."""

    def __init__(self, origin, folder, options):
        self.origin, self.folder, self.options = origin, folder, options
        self.passwords = self.evaluate(INSTALL, before="define('WP_INSTALLING', true);")

    def evaluate(self, code, before=""):
        """Runs PHP inside WordPress, and gives what it returns."""
        script = (f"{before} require 'wordpress.php';"
                  f" echo json_encode((function () use ($wpdb) {{ {code} }})());")
        output = subprocess.check_output([*PHP, "-r", script], cwd=self.folder, **self.options)
        return json.loads(output)

    def send(self, method, path, user="owner", **body):
        headers = {"Content-Type": "application/json"}
        if user:
            credentials = f"{user}:{self.passwords[user]}".encode()
            headers["Authorization"] = "Basic " + base64.b64encode(credentials).decode()
        return send(self.origin, method, f"/wp-json/wp/v2{path}", headers, json.dumps(body))

    def call(self, method, path, **body):
        reply = self.send(method, path, **body)
        assert reply.status < 300, reply
        return json.loads(reply.body)


@pytest.fixture(scope="session")
def wordpress():
    if not Path("/usr/share/wordpress").exists():
        pytest.fail("contrib/dev test external installs Debian's wordpress", pytrace=False)
    with unprivileged() as (folder, options):
        port, socket = free_port(), folder / "mariadb.sock"
        origin = options["env"]["WORDPRESS_ORIGIN"] = f"http://127.0.0.1:{port}"
        shutil.copy(Path(__file__).with_suffix(".php"), folder)
        settings = ["--no-defaults", f"--datadir={folder}/data", "--skip-networking",
                    "--loose-feedback=OFF", "--innodb-flush-log-at-trx-commit=0"]
        subprocess.run(["mariadb-install-db", *settings, "--auth-root-authentication-method=normal",
                        "--skip-name-resolve"], cwd=folder, check=True, **options)
        with running(["mariadbd", *settings, f"--socket={socket}"], socket, folder, **options):
            subprocess.run(["mariadb", "--no-defaults", f"--socket={socket}", "--user=root",
                            "--execute=CREATE DATABASE wordpress"], check=True, **options)
            site = WordPress(origin, folder, options)
            with running([*PHP, "-S", f"127.0.0.1:{port}", "wordpress.php"], port, folder,
                         **options):
                yield site
