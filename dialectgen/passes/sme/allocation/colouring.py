"""Chooses a tile of ZA, or else a stack slot, for each web."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from dialectgen.passes.sme.allocation.places import Place
from dialectgen.passes.sme.allocation.webs import Web

Places = dict[Web, Place]

# Each eviction fits a cluster afresh, so a larger one gets a cheaper method.
_LARGE_CLUSTER = 128


def choose_places(webs: Sequence[Web], in_memory: Collection[Web]) -> Places:
    """Spills `in_memory`, and then the least used webs until the others fit."""
    places: Places = {}
    wanted = [web for web in webs if not (web in in_memory or web.is_crowded)]
    for cluster in _clusters(wanted):
        places |= _choose_tiles(cluster)
    _add_slots([web for web in webs if web not in places], places)
    return places


def _clusters(webs: Sequence[Web]) -> Iterator[list[Web]]:
    """The sets of webs that conflicts connect, each in the order in which they begin."""
    remaining = set(webs)
    for first in webs:
        if first in remaining:
            remaining.remove(first)
            cluster = [first]
            for web in cluster:
                reached = web.conflicts & remaining
                remaining -= reached
                cluster += reached
            yield sorted(cluster, key=lambda web: web.start)


def _choose_tiles(wanted: list[Web]) -> Places:
    evicted: list[Web] = []
    places = _fit(wanted)
    if isinstance(places, list) and len(wanted) > _LARGE_CLUSTER:
        return _most_used_first(wanted)
    while isinstance(places, list):
        # A web of narrower elements frees more of ZA.
        victim = min(places, key=lambda web: (web.weight * web.width, -web.start))
        wanted.remove(victim)
        evicted.append(victim)
        places = _fit(wanted)
    # A later eviction may have made an earlier one needless.
    for web in reversed(evicted):
        if place := _free_tile(web, places, range(web.width)):
            places[web] = place
    return places


def _most_used_first(webs: Sequence[Web]) -> Places:
    places: Places = {}
    for web in sorted(webs, key=lambda web: -web.weight * web.width):
        if place := _free_tile(web, places, _packed_order(web.width)):
            places[web] = place
    return places


def _fit(webs: Sequence[Web]) -> Places | list[Web]:
    """A place for every web, or else some webs that do not fit together."""
    # Program order suits tiles of one size, and the largest first suits a mixture.
    places = _greedy(webs, packed=False)
    if isinstance(places, list):
        return _greedy(sorted(webs, key=lambda web: web.width), packed=True)
    return places


def _greedy(webs: Iterable[Web], *, packed: bool) -> Places | list[Web]:
    places: Places = {}
    for web in webs:
        numbers = _packed_order(web.width) if packed else range(web.width)
        place = _free_tile(web, places, numbers)
        if place is None:
            return [web, *(other for other in web.conflicts if other in places)]
        places[web] = place
    return places


def _packed_order(count: int) -> list[int]:
    """Tile numbers in an order that fills one larger tile before it breaks into the next."""
    return sorted(range(count), key=lambda number: f"{number:04b}"[::-1])


def _free_tile(web: Web, places: Places, numbers: Iterable[int]) -> Place | None:
    taken = 0
    for other in web.conflicts:
        if other in places:
            taken |= places[other].rows
    candidates = (Place(number, web.width) for number in numbers)
    return next((place for place in candidates if not place.rows & taken), None)


def _add_slots(webs: Sequence[Web], places: Places) -> None:
    """Webs of one width share a slot if they are never live together."""
    for number, web in enumerate(webs, len(webs)):
        if web.is_crowded:
            places[web] = Place(number, web.width, spilled=True)
            continue
        taken = {places.get(other) for other in web.conflicts}
        slots = (Place(n, web.width, spilled=True) for n in range(len(taken) + 1))
        places[web] = next(slot for slot in slots if slot not in taken)
