"""TLS, HTTP/2, gzip and rate limits, against a real nginx."""
import pytest
from files import RECORDS, check_rows, large
from nginx import Authority, Nginx, needs_nginx
from servers import ROW, script, wire

pytestmark = needs_nginx

PAGED = {"records": "$.items", "paginate": {"next": "$.next"}}
ASK_FOR_CLIENT = "ssl_client_certificate {}; ssl_verify_client {};"
LIMIT = {
    "http": "limit_req_zone $server_port zone=all:1m rate=50r/s;",
    "server": "limit_req zone=all burst=5 nodelay; limit_req_status 429;",
}


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


def client_tls(authority):
    cert, key = authority.issue("client")
    return {"ca_file": authority.cert.name, "cert_file": cert.name, "key_file": key.name}


@pytest.mark.parametrize("http2, protocol", [(True, "HTTP/2.0"), (False, "HTTP/1.1")])
def test_tls_with_a_private_authority_and_gzip(pawl, tmp_path, authority, http2, protocol):
    zipping = "gzip on; gzip_types application/json;"
    with Nginx(tmp_path, zipping, tls=authority.issue("server"), http2=True) as nginx:
        nginx.pages(5, size=200)
        pawl.table(nginx.url + "/1.json", tls={"ca_file": "ca.pem"}, http2=http2, **PAGED)
        pawl.run()
    assert pawl.ids() == list(range(1, 1001))
    assert {(sent["protocol"], sent["encoding"]) for sent in nginx.requests} == {(protocol, "gzip")}
    assert len({sent["connection"] for sent in nginx.requests}) == 1


def test_parallel_requests_over_http2(pawl, tmp_path, authority):
    with Nginx(tmp_path, tls=authority.issue("server"), http2=True) as nginx:
        nginx.pages(40, size=500)
        items = {"for_each": {"values": list(range(1, 41))}, "concurrency": 8}
        one_page = {"records": "$.items", "paginate": {"type": "none"}}
        pawl.table(nginx.url + "/{{each}}.json", tls={"ca_file": "ca.pem"}, **items, **one_page)
        pawl.run()
    assert (len(pawl.ids()), len(nginx.requests)) == (20000, 40)


@pytest.mark.parametrize("zipping", ["", "gzip on; gzip_types text/csv;"], ids=["plain", "gzip"])
def test_large_bodies_share_an_http2_connection(pawl, tmp_path, authority, zipping):
    with Nginx(tmp_path, zipping, tls=authority.issue("server"), http2=True) as nginx:
        for number, ids in enumerate([range(RECORDS), range(-RECORDS, 0)]):
            (nginx.www / f"{number}.csv").write_bytes(large("csv", ids=ids))
        pawl.table(nginx.url + "/{{each}}.csv", tls={"ca_file": "ca.pem"}, format="csv",
                   for_each={"values": [0, 1]}, concurrency=2, timeout={"read": "10s"})
        assert pawl.summary()["retries"] == 0
    check_rows(pawl, ids=range(-RECORDS, RECORDS))


def test_a_client_certificate_is_shown(pawl, tmp_path, authority):
    strict = ASK_FOR_CLIENT.format(authority.cert, "on")
    with Nginx(tmp_path, server=strict, tls=authority.issue("server")) as nginx:
        nginx.pages(1)
        pawl.table(nginx.url + "/1.json", tls={"ca_file": "ca.pem"}, **PAGED)
        assert "certificate" in pawl.run(expect=76).stderr
        pawl.table(nginx.url + "/1.json", tls=client_tls(authority), **PAGED)
        pawl.run()
    assert [sent["client"] for sent in nginx.requests] == ["", "CN=client"]


def test_another_origin_is_not_shown_the_client_certificate(pawl, tmp_path, authority):
    tls, curious = authority.issue("server"), ASK_FOR_CLIENT.format(authority.cert, "optional")
    with Nginx(tmp_path, server=curious, tls=tls) as other:
        other.pages(1)
        with Nginx(tmp_path, server=f"{curious} return 302 {other.url}/1.json;", tls=tls) as home:
            pawl.table(home.url, tls=client_tls(authority), **PAGED)
            pawl.run()
    assert [sent["client"] for sent in home.requests + other.requests] == ["CN=client", ""]


def test_a_redirect_down_to_http_carries_no_credentials(pawl, tmp_path, authority, serve):
    plain = serve(script(ROW))
    with Nginx(tmp_path, server=f"return 302 {plain.url};", tls=authority.issue("server")) as nginx:
        auth = {"type": "bearer", "token": "for-tls-only"}
        settings = {"mirrors": [plain.url], "auth": auth, "tls": {"ca_file": "ca.pem"}}
        pawl.table("/", base_url=nginx.url, **settings)
        pawl.run()
    assert "for-tls-only" not in wire(plain.requests[0])


@pytest.mark.parametrize("fault", ["unknown authority", "other authority", "other name"])
def test_a_wrong_certificate_fails_at_once(pawl, tmp_path, authority, fault):
    signer = Authority(tmp_path, "other") if fault == "other authority" else authority
    name = "DNS:example.org" if fault == "other name" else "IP:127.0.0.1"
    trust = {} if fault == "unknown authority" else {"tls": {"ca_file": "ca.pem"}}
    with Nginx(tmp_path, tls=signer.issue("server", name)) as nginx:
        pawl.table(nginx.url, **trust)
        log = pawl.run(expect=76).stderr
    assert "certificate" in log and "retrying" not in log
    assert not nginx.requests


def test_https_to_a_plain_port_fails_at_once(pawl, tmp_path):
    with Nginx(tmp_path) as nginx:
        pawl.table(nginx.url.replace("http:", "https:"))
        assert "retrying" not in pawl.run(expect=76).stderr


@pytest.mark.parametrize("setting", ["ca_file", "cert_file"])
@pytest.mark.parametrize("name", ["missing.pem", "job.json"])
def test_an_unusable_tls_file_is_the_jobs_fault(pawl, tmp_path, authority, setting, name):
    with Nginx(tmp_path, tls=authority.issue("server")) as nginx:
        pawl.table(nginx.url, tls={"ca_file": "ca.pem", setting: name})
        assert name in pawl.run(expect=78).stderr


def statuses_under_a_limit(pawl, tmp_path, pages, **settings):
    with Nginx(tmp_path, **LIMIT) as nginx:
        nginx.pages(pages)
        pawl.table(nginx.url + "/1.json", **PAGED, **settings)
        pawl.run()
    assert len(pawl.ids()) == pages
    return [sent["status"] for sent in nginx.requests]


def test_a_job_with_the_servers_rate_is_never_refused(pawl, tmp_path):
    assert statuses_under_a_limit(pawl, tmp_path, 75, rate="50/s") == [200] * 75


def test_a_job_without_a_rate_finds_the_servers_pace(pawl, tmp_path):
    statuses = statuses_under_a_limit(pawl, tmp_path, 160)
    assert statuses.count(429) < 0.05 * len(statuses)
