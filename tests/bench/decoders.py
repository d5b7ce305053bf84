"""Times a whole run in each format on 10 kB pages, a 20 MB file and a 200 MB file."""
import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from contenders import HERE, HTML_COLUMNS, Pawl, Timing
from corpus import Corpus
from servers import StaticServer

SETTINGS = {
    "json": {},
    "jsonl": {"records": None},
    "csv": {"records": None},
    "xml": {"records": "xpath:/items/item"},
    "html": {
        "records": "css:body div.item",
        "only_columns": True,
        "columns": {name: f"css:{selector}" for name, selector in HTML_COLUMNS.items()},
    },
}
SMALL_PAGES = 1000


def measure(options, format, size, pages=1):
    per_page = round(size * 100 / len(Corpus(100, 1, format=format).page(1)))
    corpus = Corpus(per_page * pages, 1, per_page=per_page, format=format)
    with tempfile.TemporaryDirectory(prefix="pawl-bench-") as root:
        with closing(StaticServer(Path(root), corpus)) as server:
            folder = Path(tempfile.mkdtemp(dir=root))
            pawl = Pawl(folder, server, [options.build / "src/cli/pawl"], {
                "url": server.url + "/{{cursor}}." + format,
                "format": format,
                "paginate": {"type": "page", "pages": "header:X-Pages"},
                **SETTINGS[format],
            })
            return Timing.summary([pawl.load() for _ in range(options.repeats)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", help=f"default: all of {', '.join(SETTINGS)}")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--repeats", type=int, default=1, help="runs behind each median (1)")
    options = parser.parse_args()
    print("| Format | 10 kB page: CPU, peak | 20 MB | 200 MB |\n|---|---|---|---|")
    for format in options.formats or SETTINGS:
        small = measure(options, format, 10_000, SMALL_PAGES)
        files = [measure(options, format, size) for size in (20_000_000, 200_000_000)]
        cells = [f"{small.cpu / SMALL_PAGES * 1000:.2f} ms, {small.mebibytes:.0f} MiB"]
        cells += [f"{timing.cpu:.2f} s, {timing.mebibytes:.0f} MiB" for timing in files]
        print(f"| {format} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
