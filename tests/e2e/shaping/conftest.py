import pytest

from feeds import chain


@pytest.fixture
def collect(pawl, serve):
    """collect(*pages, **settings) runs a round of "items" over those pages, and gives stderr."""
    server = serve(None)

    def run(*pages, expect=0, args=(), **settings):
        server.handler = chain(*pages)
        pawl.table(server.url, **settings)
        return pawl.run(*args, expect=expect).stderr
    return run


@pytest.fixture
def rows(pawl):
    """rows(table) gives its rows as dicts, without pawl's own columns, in the order of its key."""
    def read(table="items"):
        names = [name for name in pawl.types(table)
                 if not name.startswith("_") or name == "_position"]
        key = pawl.column("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", table)
        listed, order = ('"' + '", "'.join(each) + '"' for each in (names, key))
        found = pawl.query(f'SELECT {listed} FROM "{table}" ORDER BY {order}')
        return [dict(zip(names, row)) for row in found]
    return read
