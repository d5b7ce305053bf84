"""A value counts towards whether a job has changed, unless the job declares it a secret."""
import pytest

PLACES = {
    "params": lambda value: {"params": {"token": value, "since": "{{since}}"}},
    "url": lambda value: {"url": "/?api_key=" + value},
    "headers": lambda value: {"headers": {"X-Token": value}},
    "body": lambda value: {"body": {"filter": {"token": value}}},
    "form": lambda value: {"form": {"password": value}},
}
TRADES = {"ETH": [{"id": 1, "at": 50}], "BTC": [{"id": 2, "at": 10}, {"id": 3, "at": 60}]}


def trades(request):
    sent = f"{request.target} {request.headers} {request.body}"
    rows = TRADES["BTC" if "BTC" in sent else "ETH"]
    return [row for row in rows if row["at"] >= int(request.query.get("since", 0))]


def collect_both(pawl, server, place, written):
    """Runs with one coin and then the other. Gives the log of the second run."""
    for coin in TRADES:
        pawl.env["COIN"] = coin
        settings = {"url": "/", "params": {"since": "{{since}}"}, **PLACES[place](written or coin)}
        pawl.table(base_url=server.url, incremental={"field": "at", "unit": "number"}, **settings)
        log = pawl.run().stderr
    return log


@pytest.mark.parametrize("written", [None, "{{env.COIN}}"])
@pytest.mark.parametrize("place", PLACES)
def test_a_new_value_under_a_credentials_name_brings_a_full_round(pawl, serve, place, written):
    server = serve(trades)
    assert "settings have changed" in collect_both(pawl, server, place, written)
    assert "since" not in server.requests[1].query
    assert pawl.ids() == [1, 2, 3]


@pytest.mark.parametrize("place", PLACES)
def test_rotating_a_declared_secret_keeps_the_watermark(pawl, serve, place):
    server = serve(trades)
    assert "settings have changed" not in collect_both(pawl, server, place, "{{secret.COIN}}")
    assert server.requests[1].query["since"] == "50"
    assert pawl.ids() == [1, 3]
