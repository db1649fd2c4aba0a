"""Clock hours in UTC, which are the unit of the cap, of counts and of periods."""

from datetime import UTC, datetime

from aia_shared.traffic.sampling import HOUR


def hour_of(moment: datetime) -> int:
    """Hours since 1970."""
    return int(moment.timestamp() // HOUR)


def start_of(hour: int) -> datetime:
    return datetime.fromtimestamp(hour * HOUR, UTC)


def hour_key(hour: int) -> str:
    """Sorts as the hours do."""
    return f"{hour:07d}"
