"""What DingTalk's answers mean. The API has string codes and HTTP statuses; the older OAPI has numbers under a 200."""

import re
from typing import NamedTuple

from channels.fields import Fields, string
from channels.messages import Refused, RetryLater, Unknown

#: Seconds between tries while something waits for an operator.
_SETUP_PAUSE = 30.0
_DEAD_TOKEN = {"InvalidAuthentication", "40001", "40014", "42001"}
_SESSION_OVER = {"300001", "session.expired", "session.notExisted"}
_TOO_LONG = {"invalidParameter.msgParam.tooLong", "460101", "101002"}
_UNSURE = {"system.error", "system.busy", "unknown.send.result", "15"}
_THROTTLED = {
    "Forbidden.AccessDenied.QpsLimitForApi",
    "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi",
    "send.too.fast",
    "send.byToken.tooFast",
    "too.many.group",
    "too.many.people",
    "90002",
    "90018",
    "410100",
    "-1",
}
_CREDENTIALS = "wrong `client_id` or `client_secret`, or `api_base` is that of the other edition"
_QUOTA = "the organisation has used up this month's API calls"
_SETUP_FAULTS = {
    "invalidClientIdOrSecret": _CREDENTIALS,
    "authFailed": _CREDENTIALS,
    "Forbidden.AccessDenied.ApiCountLimitForOrg": _QUOTA,
    "90020": _QUOTA,
    "Forbidden.AccessDenied.AccessTokenPermissionDenied": (
        "grant the app the permission 企业内机器人发送消息, and Card.Instance.Write for `card_template_id`"
    ),
    "Forbidden.AccessDenied.IpNotInWhiteList": "add this server's public IP to the app's 服务器出口IP list",
    "invalidParameter.robotCode.notExsit": "add a robot to the app, and publish it",  # DingTalk's spelling
    "bot.stopped": "the robot is switched off",
    "310000": "the robot's keyword, signature or IP setting blocks the message",
    "400101": "the robot no longer exists",
    "400102": "the robot is switched off",
}
_CODE = re.compile(r"[A-Za-z0-9_.-]{1,80}")


class Answer(NamedTuple):
    status: int
    #: Empty if the body is no JSON object.
    fields: Fields

    @property
    def code(self) -> str:
        """Empty if it names no error."""
        code = string(self.fields, "code") or string(self.fields, "errcode")
        return "" if code == "0" else code

    @property
    def ok(self) -> bool:
        return self.status == 200 and not self.code

    @property
    def dead_token(self) -> bool:
        return self.status == 401 or self.code in _DEAD_TOKEN

    @property
    def session_over(self) -> bool:
        return self.code in _SESSION_OVER or self.dead_token

    @property
    def throttled(self) -> bool:
        return self.code in _THROTTLED or self.status == 429

    @property
    def too_long(self) -> bool:
        return self.code in _TOO_LONG

    @property
    def reason(self) -> str:
        """Never DingTalk's own `message`, which can repeat what was sent."""
        if "punish" in self.fields:
            return "DingTalk blocks this IP for 5 minutes, after too many calls"
        if not _CODE.fullmatch(self.code):
            return f"DingTalk answered HTTP {self.status} without a result or an error code"
        fix = _SETUP_FAULTS.get(self.code)
        return f"DingTalk error {self.code}: {fix}" if fix else f"DingTalk error {self.code}"

    @property
    def pause(self) -> float:
        """Seconds before which another call is of no use."""
        if self.code in _SETUP_FAULTS or "punish" in self.fields:
            return _SETUP_PAUSE
        if self.throttled:
            return 1.0
        return _SETUP_PAUSE if self.code.startswith("Forbidden.") else 0.0

    def failure(self) -> RetryLater | Refused | Unknown:
        """What it means for a send that it did not confirm. A set-up fault holds the message until it is mended."""
        if self.pause:
            return RetryLater(self.reason, self.pause)
        if self.code in _UNSURE or (self.status >= 500 and self.status != 503) or self.ok:
            return Unknown(self.reason)
        # Without a code it is a proxy that speaks, and says nothing about this message.
        return Refused(self.reason) if self.code and self.status != 503 else RetryLater(self.reason)
