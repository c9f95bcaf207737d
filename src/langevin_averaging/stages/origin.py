"""What every stage is told about itself, and records in its outputs."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Origin:
    stage: str
    code: str

    def record(self, **parameters: Any) -> dict[str, Any]:
        return {"stage": self.stage, "code": self.code, **parameters}
