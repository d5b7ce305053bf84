"""The program's table of settings, and the checks of the schema and the manual against it."""
import itertools
import json
import re
import subprocess

from harness import BUILD, ROOT

SCHEMA = json.loads((ROOT / "schema/job.schema.json").read_text())
MANUAL = (ROOT / "docs/job-file.md").read_text()


def ask_program(*args, env=None):
    command = [BUILD / "tests/e2e/settings/print-settings", *args]
    result = subprocess.run(command, capture_output=True, text=True, env=env)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def fingerprints(pawl):
    """Those of the last table in the job file: data, items, format_1 and key."""
    return ask_program(pawl.job_file, env=pawl.env)


def by_path(entries, prefix=""):
    for entry in entries:
        yield prefix + entry["name"], entry
        yield from by_path(entry["members"], f"{prefix}{entry['name']}.")


# Each entry under its dotted path, as print_settings.c describes it.
SETTINGS = dict(by_path(ask_program()))


def beside(path, name):
    return path[: path.rfind(".") + 1] + name


def effect(path):
    """The outermost entry on the path that does not leave it to its members decides."""
    outward = itertools.accumulate(path.split("."), lambda outer, name: f"{outer}.{name}")
    said = (SETTINGS[each]["defines"] for each in outward)
    return next((each for each in said if each != "DEFINES_BY_MEMBERS"), "DEFINES_BY_MEMBERS")


def table_faults(settings):
    for path, entry in settings.items():
        if not entry["kind"]:
            yield f"{path} does not say what it takes"
        if not entry["defines"]:
            yield f"{path} does not say whether it defines the data"
        for name in filter(None, [entry["at_least"], *(c["setting"] for c in entry["cases"])]):
            other = settings.get(beside(path, name))
            if not other:
                yield f"{path} has a default that depends on an unknown setting"
            elif entry["defines"] == "DEFINES_DATA" != other["defines"]:
                yield f"{path} has a default that could change the data unnoticed"


def quoted(value):
    if value is None:
        return "none"
    return f"`{value if value and isinstance(value, str) else json.dumps(value)}`"


def stated_default(entry):
    """The default in the manual's words. An empty object goes without saying."""
    parts = [] if entry["default"] in (None, {}) else [quoted(entry["default"])]
    if entry["at_least"]:
        parts[0] += f", or `{entry['at_least']}` if that is longer"
    for (value, setting), cases in itertools.groupby(
        entry["cases"], lambda case: (quoted(case["default"]), case["word"] and case["setting"])
    ):
        names = " or ".join(quoted(case["word"] or case["setting"]) for case in cases)
        parts.append(f"{value} if `{setting}` is {names}" if setting else f"{value} with {names}")
    return "; ".join(parts)


def speaks_of_a_default(text):
    return re.search(r"\bdefault\b|defaults to", text, re.I)


def variants(schema, node):
    """The node and all that it is made of, but not its members."""
    yield node
    if "$ref" in node:
        target = schema
        for step in node["$ref"].split("/")[1:]:
            target = target[step]
        yield from variants(schema, target)
    for part in node.get("allOf", []) + node.get("anyOf", []):
        yield from variants(schema, part)
    if "items" in node:
        yield from variants(schema, node["items"])
    if node.get("additionalProperties") == {"$ref": "#/definitions/column"}:
        yield from variants(schema, node["additionalProperties"])


def schema_settings(schema, node, prefix=""):
    """Each setting's path, its variants, and whether it is required."""
    for part in variants(schema, node):
        for name, member in part.get("properties", {}).items():
            yield prefix + name, (list(variants(schema, member)), name in part.get("required", []))
            yield from schema_settings(schema, member, f"{prefix}{name}.")


def schema_entry_faults(entry, parts, required):
    def found(keyword):
        return [part[keyword] for part in parts if keyword in part]

    description = " ".join(found("description")[:1])
    stated = stated_default(entry)
    if not description:
        yield "has no description"

    # JSON Schema cannot express a default that depends on another setting.
    if entry["cases"] or entry["at_least"]:
        ending = f" Default: {stated.replace('`', '')}."
        if not description.endswith(ending):
            yield f"must end its description with{ending}"
        description, wanted = description.removesuffix(ending), []
    else:
        wanted = [entry["default"]] if stated else []
    if json.dumps(found("default")) != json.dumps(wanted):
        yield f"has the default {found('default')}, not {wanted}"
    if stated and speaks_of_a_default(description):
        yield "has a second default in its description"

    words = {word for enum in found("enum") for word in enum if word is not None}
    worded = next((each for each in entry["members"] if each["name"] == entry["short_for"]), entry)
    if {quoted(word) for word in words} != {quoted(word) for word in worded["words"]}:
        yield f"has the words {words}, not {worded['words']}"
    if entry["most"] and found("minimum") + found("maximum") != [entry["least"], entry["most"]]:
        yield f"must range from {entry['least']} to {entry['most']}"
    if required != bool(entry["required"] and not entry["only"]):
        yield "is wrongly required, or wrongly optional"


def schema_faults(schema):
    described = dict(schema_settings(schema, schema))
    for path in sorted(described.keys() ^ SETTINGS.keys()):
        yield f"{path} is in only one of the schema and the table of settings"
    for path in sorted(described.keys() & SETTINGS.keys()):
        for fault in schema_entry_faults(SETTINGS[path], *described[path]):
            yield f"{path} {fault}"


def manual_rows(manual, first_heading):
    """The rows of the tables that start with this heading, each with the names in that cell."""
    for table in re.findall(rf"^\| {first_heading} .*\n(?:\|.*\n)+", manual, re.M):
        headings, _, *rows = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        for row in rows:
            yield re.findall(r"`([^`]+)`", row[0]), dict(zip(headings, row))


def paths_with_effect(wanted, prefix=""):
    """An object is named in place of its members if they all have the effect."""
    for path, entry in SETTINGS.items():
        if beside(path, "") != prefix:
            continue
        members = [f"{path}.{member['name']}" for member in entry["members"]]
        if {effect(each) for each in members or [path]} == {wanted}:
            yield path
        else:
            yield from paths_with_effect(wanted, path + ".")


def manual_faults(manual):
    rows = [(path, row) for paths, row in manual_rows(manual, "Setting") for path in paths]
    for path, row in rows:
        if path not in SETTINGS:
            yield f"{path} is no setting"
        elif row.get("Default", "") != (stated := stated_default(SETTINGS[path])):
            yield f"{path} must have the default: {stated or 'none'}"
        elif stated and speaks_of_a_default(row["Meaning"]):
            yield f"{path} has a second default in its meaning"
    for names, _ in manual_rows(manual, "Member"):
        yield from (f"{name} is no setting" for name in names if f"deleted.{name}" not in SETTINGS)

    mentioned = set(re.findall(r"[\w$]+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    for path, entry in SETTINGS.items():
        if stated_default(entry) and path not in dict(rows):
            yield f"{path} has a default, and so needs a row"
        for word in sorted({entry["name"], *entry["words"]} - mentioned):
            yield f"{path} needs a mention of {word}"

    changes = [set(paths) for paths, _ in manual_rows(manual, "A change to")]
    for listed, wanted in zip(changes, ["DEFINES_KEY", "DEFINES_DATA", "DEFINES_ITEMS"]):
        for path in sorted(listed ^ set(paths_with_effect(wanted))):
            yield f'{path} is in the wrong row of "Changing a job"'
    if len(changes) != 4:
        yield '"Changing a job" needs a row for each effect'
