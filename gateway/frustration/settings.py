"""The `frustration` block of the configuration."""

from importlib.metadata import entry_points
from typing import Self

from pydantic import Field, model_validator

from agents.settings import Settings

GROUP = "replyline.scorers"


class FrustrationSettings(Settings):
    threshold: float = Field(0.7, gt=0, le=1, description="A message that scores above this counts as frustrated.")
    scorer: str | None = Field(None, description=f"An entry point in {GROUP} that replaces the built-in scorer.")
    model: str | None = Field(None, description="A key of `models` that scores each message instead.")
    shadow: bool = Field(False, description="Record scores without acting on them.")

    @model_validator(mode="after")
    def _one_known_scorer(self) -> Self:
        if self.scorer and self.model:
            raise ValueError("set either scorer or model, not both")
        if self.scorer and self.scorer not in (installed := entry_points(group=GROUP).names):
            raise ValueError(
                f"no scorer {self.scorer!r} in {GROUP} (installed: {', '.join(sorted(installed)) or 'none'})"
            )
        return self
