"""The base of everything that is read from config or stored as JSON."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Frozen, closed to unknown keys, and strict JSON: NaN and infinity are written as null."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
