from typing import Self

from pydantic import Field, model_validator

from channels import Settings


class RetentionSettings(Settings):
    text_days: int = Field(180, ge=1, le=36_500, description="What was said, and what tools were given and returned.")
    media_days: int = Field(30, ge=1, le=36_500, description="Images and files.")
    audit_days: int = Field(1826, ge=1, le=36_500, description="Records of approvals and tickets.")

    @model_validator(mode="after")
    def _audit_lasts_longest(self) -> Self:
        if self.audit_days < self.text_days:
            raise ValueError("audit_days must be at least text_days")
        return self
