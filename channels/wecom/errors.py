"""What WeCom's error codes mean."""

from channels.messages import Refused, RetryLater

DEAD_TOKEN = {40014, 42001, 42007, 42009}
#: A card with this id has been sent already.
TASK_ID_TAKEN = 42014
#: The codes that pass by themselves, each with the seconds to wait at least.
BUSY = {-1: 0.0, 45033: 0.0, 6000: 0.0, 45009: 5.0, 846607: 5.0, 846609: 0.0}
SETUP_FAULTS = {
    40001: "wrong `secret`, or the app is disabled",
    40091: "wrong `secret`",
    40013: "wrong `corp_id`",
    40056: "wrong `agent_id`",
    48002: "the app lacks the permission for this API",
    301002: "the app lacks the permission for this API",
    50003: "the app is switched off",
    48007: "let this app manage the account, under 微信客服 → 通过API管理",
    93000: "wrong webhook `key`",
    93004: "the robot is switched off",
    853000: "wrong `bot_id` or `secret`",
    60020: "add this server's public IP to the app's 企业可信IP list",
}
#: Seconds between a message's tries while a set-up fault lasts.
_UNTIL_MENDED = 10.0


def explain(code: int) -> str:
    return f"WeCom error {code}: {SETUP_FAULTS[code]}" if code in SETUP_FAULTS else f"WeCom error {code}"


def failure(code: int) -> RetryLater | Refused:
    """What a non-zero `errcode` means for a send. A set-up fault holds the message until someone mends it."""
    if code in BUSY:
        return RetryLater(explain(code), BUSY[code])
    if code in SETUP_FAULTS:
        return RetryLater(explain(code), _UNTIL_MENDED)
    return Refused(explain(code))
