import json
import re

import jsonschema
import pytest
import yaml

from imgbuild import files
from imgbuild.matrix.schema import json_schema

DOCS = files.shipped() / "docs"
VALIDATOR = jsonschema.Draft7Validator(json_schema())


def test_the_published_schema_is_current():
    published = json.loads((DOCS / "matrix.schema.json").read_text())
    assert published == json_schema(), "run: imgbuild schema > docs/matrix.schema.json"
    VALIDATOR.check_schema(published)


def test_the_shipped_matrix_is_valid():
    VALIDATOR.validate(yaml.safe_load((files.shipped() / "matrix.yaml").read_text()))


def test_the_manuals_examples_are_valid_and_load(load):
    examples = re.findall(r"```yaml\n(.*?)```", (DOCS / "matrix.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        VALIDATOR.validate(yaml.safe_load(example))
        assert load(example).cells


@pytest.mark.parametrize(
    "text",
    [
        "version: 2\ncells: []",
        "defaults: {}",
        "cells: [{cuda: 12.1, pyhton: 3.10}]",
        "cells: [{cuda: 12.1, name: Big}]",
        "cells: [{cuda: 12.1, apt: [-y]}]",
        "cells: [{cuda: 12.1, packages: [./a]}]",
        "cells: [{cuda: 12.1, features: [opengl]}]",
        "cells: [{cuda: 12.1, env: {A B: c}}]",
        "cells: [{cuda: 12.1, extensions: [{pypi: a, path: b}]}]",
        "cells: []\nexclude: [{}]",
    ],
)
def test_the_schema_and_the_reader_refuse_the_same(refusal, text):
    assert not VALIDATOR.is_valid(yaml.safe_load(text))
    assert refusal(text).startswith("matrix.yaml:")
