"""What Burnish raises and warns with."""

from collections.abc import Iterable
from difflib import get_close_matches


class BurnishError(Exception):
    """A mistake that the user can mend. The message says what is wrong and where."""


class DeviceError(BurnishError):
    """No usable device, or one that stopped working."""


class BurnishWarning(UserWarning):
    """Something was repaired, scaled down or left out, and the work went on."""


def unknown(what: str, name: object, allowed: Iterable[str]) -> BurnishError:
    """The error for a name that is not one of `allowed`, with the nearest one suggested."""
    names = list(allowed)
    by_lower = {known.lower(): known for known in names}
    near = get_close_matches(str(name).lower(), by_lower, n=1)
    hint = f" Did you mean {by_lower[near[0]]!r}?" if near else ""
    return BurnishError(f"unknown {what} {name!r}.{hint} Allowed: {', '.join(names) or 'none'}.")
