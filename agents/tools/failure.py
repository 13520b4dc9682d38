from agents.events import Problem


class Refusal(Exception):
    """Raise this in a Python tool to say no on business grounds. It promises that nothing was changed."""


class ToolFailure(Exception):
    """`transient`: trying again may help. `uncertain`: the other system may have acted all the same.

    `status` is the source's own name for it, such as 404 or NOT_FOUND. After the kind "unauthorized", the call is
    made once more with a new token.
    """

    def __init__(
        self,
        kind: str,
        detail: str,
        *,
        status: str = "",
        field: str = "",
        transient: bool = False,
        uncertain: bool = False,
        retry_after: float = 0.0,
    ) -> None:
        super().__init__(f"{kind}: {detail}")
        self.problem = Problem(kind, detail, field=field)
        self.status = status
        self.transient = transient
        self.uncertain = uncertain
        self.retry_after = retry_after
