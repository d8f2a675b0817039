"""Prints what the jsonschema library finds wrong with a TOML file. Arguments: SCHEMA FILE."""

import json
import sys
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator

schema = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
Draft7Validator.check_schema(schema)
ladder = tomllib.loads(Path(sys.argv[2]).read_text(encoding="utf-8"))
for error in Draft7Validator(schema).iter_errors(ladder):
    print(error.message)
