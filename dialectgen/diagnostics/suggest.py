"""Suggestions for misspelt names."""

from collections.abc import Iterable


def did_you_mean(name: str, candidates: Iterable[str]) -> str | None:
    """A hint that names the candidate nearest to `name`, if one is near."""
    from difflib import get_close_matches  # A run without mistakes never needs it.

    by_lower_case = {other.lower(): other for other in candidates if other != name}
    # One wrong letter is a third of a short name.
    cutoff = 0.7 if len(name) > 3 else 0.65
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return f"did you mean '{by_lower_case[nearest[0]]}'?" if nearest else None
