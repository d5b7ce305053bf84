"""Text that is not quite what its format or encoding allows."""
import pytest

from files import RECORDS, large


def test_nan_and_infinity_are_null_and_raw_keeps_the_record(pawl, serve):
    sent = ['{"id":1,"v":NaN}', '{"id":2,"v":[-Infinity,"NaN",{"a":Infinity}]}', '{"id":3,"v":1.5}']
    pawl.table(serve(lambda request: f"[{','.join(sent)}]").url)
    pawl.run()
    assert pawl.query("SELECT v, _raw FROM items WHERE id < 3") == [
        (None, sent[0]), ('[null,"NaN",{"a":null}]', sent[1])]
    assert pawl.column("SELECT _raw FROM items WHERE id = 3") == [None]


@pytest.mark.parametrize("count", [3, RECORDS], ids=["small", "large"])
def test_a_bad_byte_fails_unless_it_is_to_be_replaced(pawl, serve, count):
    start = large("csv", ids=range(count)) + b"-1,caf"
    server = serve(lambda request: start + b"\xe9,x\r\n")
    pawl.table(server.url, format="csv")
    message = pawl.run(expect=65).stderr
    assert f"offset {len(start)} " in message and '"encoding_errors": "replace"' in message
    pawl.table(server.url, format="csv", encoding_errors="replace")
    assert "became U+FFFD" in pawl.run().stderr
    assert pawl.column("SELECT version FROM items WHERE id = -1") == ["caf\ufffd"]
    assert pawl.count() == count + 1
