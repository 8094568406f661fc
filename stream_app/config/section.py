from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A block of the configuration. A misspelt key is an error, and errors never echo a value (it may be secret)."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, coerce_numbers_to_str=True)
