"""The loader and the JSON Schema accept and refuse the same job files."""
import json
import re

import jsonschema
import pytest
from harness import ROOT
from settings_table import MANUAL, SCHEMA

VALIDATOR = jsonschema.Draft7Validator(SCHEMA)


def test_the_schema_is_valid():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def examples():
    for folder in ("contrib/examples", "tests/e2e/dialects/jobs"):
        for path in sorted((ROOT / folder).glob("*.json")):
            yield pytest.param(path.read_text(), id=path.name)
    for number, text in enumerate(re.findall(r"```json\n(.*?)```", MANUAL, re.S)):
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
