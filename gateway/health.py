"""What is wrong with each channel at the moment."""

import structlog

log = structlog.get_logger()


class Health:
    def __init__(self) -> None:
        self._faults: dict[tuple[str, str], str] = {}

    def report(self, channel: str, part: str, fault: str) -> None:
        """An empty fault says that the part works."""
        if fault:
            if (channel, part) not in self._faults:
                log.error("channel.unhealthy", channel=channel, part=part, reason=fault)
            self._faults[channel, part] = fault
        elif self._faults.pop((channel, part), None):
            log.info("channel.recovered", channel=channel, part=part)

    def faults(self, channel: str) -> dict[str, str]:
        return {part: fault for (name, part), fault in self._faults.items() if name == channel}
