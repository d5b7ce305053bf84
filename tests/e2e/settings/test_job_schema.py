"""The parser, the JSON Schema and the reference describe the same job file."""
import json
import re

import jsonschema
import pytest

from harness import ROOT

SCHEMA = json.loads((ROOT / "schema/job.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
REFERENCE = (ROOT / "docs/job-file.md").read_text()
STRANGER = "qqqqqqqqqqqq"


def variants(node):
    """The node and all that it is made of, but not its members."""
    if "$ref" in node:
        target = SCHEMA
        for step in node["$ref"].split("/")[1:]:
            target = target[step]
        yield from variants(target)
    yield node
    for part in node.get("allOf", []) + node.get("anyOf", []):
        yield from variants(part)
    if "items" in node:
        yield from variants(node["items"])


def members(node):
    return dict(pair for part in variants(node) for pair in part.get("properties", {}).items())


def words(node):
    return {w for part in variants(node) for w in part.get("enum", []) if isinstance(w, str)}


def walk(node, path=()):
    yield path, node
    for name, member in members(node).items():
        yield from walk(member, (*path, name))


SETTINGS = dict(walk(SCHEMA))
OBJECTS = [path for path, node in SETTINGS.items() if members(node)]
CHOICES = [path for path, node in SETTINGS.items() if len(words(node)) > 1]
WORDS = {word for path in CHOICES for word in words(SETTINGS[path])}

# What has to stand beside a setting for the parser to get as far as reading it.
COMPANY = {
    "auth": {"type": "login"},
    "rules": {"when": {"status": 500}, "then": "retry"},
    "windows": {"from": "2024-01-01", "step": "1d"},
}


def complaint(pawl, path, value):
    for depth in range(len(path), 0, -1):
        beside = COMPANY.get(path[depth - 2], {}) if depth > 1 else {}
        value = {**beside, path[depth - 1]: value}
    pawl.job_file.write_text(json.dumps(value))
    return pawl.call("check", pawl.job_file, expect=78).stderr


def listed(message):
    return set(re.search(r"of: (.*)", message)[1].split(", "))


def test_the_schema_is_valid_and_describes_every_setting():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    assert len(SETTINGS) > 100
    for path, node in SETTINGS.items():
        assert any("description" in part for part in variants(node)), path


@pytest.mark.parametrize("path", OBJECTS, ids=".".join)
def test_the_parser_knows_the_schemas_settings(pawl, path):
    assert listed(complaint(pawl, path, {STRANGER: 1})) == set(members(SETTINGS[path]))


@pytest.mark.parametrize("path", [p for p in CHOICES if p[:2] != ("auth", "request")], ids=".".join)
def test_the_parser_knows_the_schemas_words(pawl, path):
    assert listed(complaint(pawl, path, STRANGER)) == words(SETTINGS[path])


def test_the_reference_has_every_setting_and_word():
    quoted = set(re.findall(r"`([^`\n]+)`", REFERENCE))
    names = {path[-1] for path in SETTINGS if path} | WORDS
    assert names <= {step for text in quoted for step in text.split(".")}


def test_the_reference_invents_no_setting():
    known = {".".join(path[start:]) for path in SETTINGS for start in range(len(path))} | WORDS
    tables = re.findall(r"^\| (?:Setting|Member) .*\n(?:\|.*\n)+", REFERENCE, re.M)
    cells = [row.split("|")[1] for table in tables for row in table.splitlines()]
    named = {name for cell in cells for name in re.findall(r"`([^`]+)`", cell)}
    assert len(named) > 70 and named <= known


def test_the_schemas_defaults_are_accepted(pawl):
    job = {"url": "http://127.0.0.1/", "key": "id", "paginate": {"type": "none"}}
    for path, node in SETTINGS.items():
        if "default" in node and path[0] not in ("render", "paginate", "incremental", "for_each"):
            place = job
            for step in path[:-1]:
                place = place.setdefault(step, {})
            place[path[-1]] = node["default"]
    pawl.job({"items": job})
    pawl.call("check", pawl.job_file)


def examples():
    for folder in ("contrib/examples", "tests/e2e/dialects/jobs"):
        for path in sorted((ROOT / folder).glob("*.json")):
            yield pytest.param(path.read_text(), id=path.name)
    for number, text in enumerate(re.findall(r"```json\n(.*?)```", REFERENCE, re.S)):
        yield pytest.param(text, id=f"reference-{number}")


@pytest.mark.parametrize("text", examples())
def test_both_accept_the_examples(pawl, text):
    VALIDATOR.validate(json.loads(text))
    pawl.env.update({name: "x" for name in re.findall(r"{{(?:env|secret)\.(\w+)", text)})
    pawl.job_file.write_text(text)
    pawl.call("check", pawl.job_file)


@pytest.mark.parametrize(
    "wrong",
    [
        {"concurrency": 0},
        {"concurrency": 257},
        {"rate": "fast"},
        {"max_body": "big"},
        {"timeout": {"read": "5 years"}},
        {"retry": {"attempts": 0}},
        {"retry": {"statuses": [42]}},
        {"raw": "yes"},
        {"key": []},
        {"headers": {"Accept": ["a"]}},
        {"rules": [{"when": {"status": 500}}]},
        {"auth": {"token": "t"}},
    ],
    ids=json.dumps,
)
def test_both_refuse_a_wrong_value(pawl, wrong):
    pawl.table("http://127.0.0.1/", **wrong)
    assert not VALIDATOR.is_valid(json.loads(pawl.job_file.read_text()))
    message = pawl.call("check", pawl.job_file, expect=78).stderr
    assert f"tables.items.{next(iter(wrong))}" in message
