"""The layout of the sources: which folder may include which, and how full a folder may get."""
import os
import re
from collections import Counter

import pytest
from harness import ROOT

# A folder of src/ may include itself and those of earlier lines.
ORDER = [
    ["base"],
    ["secret"],
    ["expr"],
    ["job"],
    ["net", "decode", "store"],
    ["engine"],
    ["init"],
    ["cli"],
]
LEVELS = {layer: level for level, layers in enumerate(ORDER) for layer in layers}

# The aim is about 20. Headers do not count.
MOST_SOURCES = 25

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def sources(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in (".c", ".h", ".py"))


def included_layers(src, path):
    """Each include that names a file of src/, from there or from path's folder, with its layer."""
    for name in INCLUDE.findall(path.read_text()):
        for start in (path.parent, src):
            target = os.path.relpath(start / name, src)
            if (src / target).is_file() and not target.startswith(".."):
                yield name, target.split("/")[0]
                break


def layer_problems(src):
    layers = {path: path.relative_to(src).parts[0] for path in sources(src)}
    problems = [f"{name} has no place in the order" for name in {*layers.values()} - {*LEVELS}]
    for path, layer in layers.items():
        for name, other in included_layers(src, path):
            if other != layer and {layer, other} <= {*LEVELS} and LEVELS[other] >= LEVELS[layer]:
                problems.append(f"{path.relative_to(src)} includes {name}")
    return sorted(problems)


def crowded_folders(root):
    paths = sources(root / "src") + sources(root / "tests")
    counts = Counter(str(path.parent.relative_to(root)) for path in paths if path.suffix != ".h")
    return {folder: count for folder, count in counts.items() if count > MOST_SOURCES}


def test_no_folder_includes_one_above_or_beside_it():
    assert layer_problems(ROOT / "src") == []
    assert {path.name for path in (ROOT / "src").iterdir() if path.is_dir()} == {*LEVELS}


def test_no_folder_is_crowded():
    assert crowded_folders(ROOT) == {}


def make_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize(
    "name, text, problem",
    [
        ("engine/a.c", '#include "net/x.h"\n#include <stdio.h>', None),
        ("net/http/a.c", '#include "net/x.h"', None),
        ("base/a.h", '#include "net/x.h"', "base/a.h includes net/x.h"),
        ("store/read/a.c", " # include <net/x.h>", "store/read/a.c includes net/x.h"),
        ("job/a.c", '#include "../net/x.h"', "job/a.c includes ../net/x.h"),
        ("extra/a.c", "", "extra has no place in the order"),
    ],
)
def test_the_order_is_checked_on_a_made_up_tree(tmp_path, name, text, problem):
    make_tree(tmp_path, {"net/x.h": "", name: text})
    assert layer_problems(tmp_path) == ([problem] if problem else [])


@pytest.mark.parametrize("folder, suffixes", [("src/net/http", ["c", "h"]), ("tests/e2e", ["py"])])
def test_crowding_is_found_in_a_made_up_tree(tmp_path, folder, suffixes):
    names = [f"{folder}/{number}.{end}" for number in range(MOST_SOURCES) for end in suffixes]
    make_tree(tmp_path, dict.fromkeys(names, ""))
    assert crowded_folders(tmp_path) == {}
    make_tree(tmp_path, {f"{folder}/one_more.{suffixes[0]}": ""})
    assert crowded_folders(tmp_path) == {folder: MOST_SOURCES + 1}
