"""All that a job is told, beside the names of its outputs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from ...helpers.keys import as_list
from .storage import canonical_json


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """The stage's function is called with the `parameters`, `inputs` and `details` that it names.

    Attributes:
        parameters: what the outputs record. They are stale once one of these differs.
        inputs: each a path, or a list of paths.
        declared: the user's files that its experiments list under `inputs`.
        details: what follows from the parameters, or changes no number.
        folders: where a user's modules and files lie.
    """

    stage: str
    parameters: Mapping[str, Any]
    inputs: Mapping[str, str | list[str]] = field(default_factory=dict)
    declared: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    folders: Sequence[str] = ()

    @property
    def input_files(self) -> list[str]:
        return [path for given in self.inputs.values() if given for path in as_list(given)]

    def to_json(self) -> str:
        """Leave out the inputs, which a rule's command names."""
        names = [each.name for each in fields(Task) if each.name != "inputs"]
        return canonical_json({name: getattr(self, name) for name in names})

    @staticmethod
    def from_json(text: str, inputs: Mapping[str, str | list[str]]) -> "Task":
        return Task(**json.loads(text), inputs=inputs)
