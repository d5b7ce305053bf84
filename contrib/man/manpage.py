#!/usr/bin/python3
"""Prints a page of the manual in docs/ as a man page, through lowdown."""
import argparse
import re
import subprocess
from pathlib import Path

PAGES = {"commands.md": "**pawl**(1)", "job-file.md": "**pawl-job**(5)"}
TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)
MANUAL_LINK = re.compile(r"\[([^]]+)]\(([\w./-]*)(?:#[^)]*)?\)")


def cells(row: str) -> list[str]:
    return [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", row)[1:-1]]


def as_definitions(table: re.Match[str]) -> str:
    """A table of sentences is unreadable in 80 columns, so each row becomes a term and its text."""
    headings, _, *rows = map(cells, table[0].splitlines())
    columns = range(1, len(headings))
    main = max(columns, key=lambda column: sum(len(row[column]) for row in rows))
    entries = []
    for row in rows:
        rest = [f"{headings[n]}: {row[n]}" for n in columns if n != main and row[n]]
        text = "  \n  ".join(filter(None, [row[main], *rest]))
        entries.append(f"{row[0]}\n: {text}\n")
    return "\n".join(entries)


def as_reference(link: re.Match[str]) -> str:
    text, page = link.groups()
    target = PAGES.get(page, f"*{Path(page).name}*")
    return target if text.strip("`") == Path(page).name else f"{text} ({target})" if page else text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "file_name", "summary", "version", "doc_dir"):
        parser.add_argument(name)
    options = parser.parse_args()
    source = Path(options.source)
    name, section = options.file_name.split(".")

    _title, body = source.read_text(encoding="utf-8").split("\n", 1)
    body = MANUAL_LINK.sub(as_reference, TABLE.sub(as_definitions, body))
    body = re.sub(r"(?m)^#(#+ )", r"\1", body)
    others = ", ".join(page for file, page in PAGES.items() if file != source.name)
    markdown = (
        f"# NAME\n\n{name} - {options.summary}\n\n# DESCRIPTION\n{body}\n"
        f"# SEE ALSO\n\n{others}, and the rest of the manual in *{options.doc_dir}*.\n"
    )
    metadata = {"title": name.upper(), "section": section, "source": f"pawl {options.version}"}
    flags = [f"-M{key}={value}" for key, value in metadata.items()]
    command = ["lowdown", "-s", "-Tman", "--out-no-smarty", "--parse-no-metadata", *flags]
    subprocess.run(command, input=markdown.encode(), check=True)


if __name__ == "__main__":
    main()
