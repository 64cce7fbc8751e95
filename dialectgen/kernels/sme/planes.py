"""Transposes pixels, so that each channel is a *plane* with the pixels along it."""

from collections.abc import Sequence
from functools import partial

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.kernels.addressing import ALL, Size, View
from dialectgen.kernels.elements import all_lanes
from dialectgen.kernels.loops import counting
from dialectgen.kernels.sme.machine import GROUP, Machine
from dialectgen.kernels.sme.packing import BandPacker
from dialectgen.kernels.sme.slices import RowLoop, SomeRows, Tiles, slices_of


def transpose_run(
    machine: Machine, source: View, pixels: Size, channels: Size, planes: View
) -> None:
    """It writes whole vectors, into a number of planes that is rounded up to a trip's."""
    packer = BandPacker(machine, planes.stride, chunks=(2, 1))
    with counting(machine.size(0), pixels, "band", machine.side) as first:
        place = planes.right(first).pointer
        packer.emit(source.down(first), pixels - first, channels, place)


def transpose_dense(
    machine: Machine, source: View, pixels: Size, channels: Size, planes: View
) -> None:
    """The same for pixels with no gaps between them, of which it takes four bands at a time.

    Then a row of four tiles is a piece of one plane. Loads are not masked, so where the
    channels do not fill a vector they run on into pixels that are left for later.
    """
    side, zero = machine.side, machine.size(0)
    margin = side.only_if((channels & (side - 1)) > 0, 0)
    grouped = (pixels - margin).max(0).round_down(side * GROUP)
    loads = RowLoop(source.stride, machine.size(ALL), machine.sum)
    slices = slices_of(machine, GROUP, machine.size(ALL))
    bands = [source.stride * (side * band) for band in range(GROUP)]
    with counting(zero, channels, "channel", side) as channel:
        stores = RowLoop(planes.stride, channels - channel, machine.sum)
        with counting(zero, grouped, "bands", side * GROUP) as first:
            tiles = [machine.sme.get_tile(sme.TileType(machine.sum)) for _ in bands]
            corner = source.down(first).right(channel)
            loaded = loads.emit(corner, tiles, partial(_load_columns, machine, bands))
            target = planes.down(channel).right(first)
            stores.emit(target, [], partial(slices.store, loaded))
    rest = source.down(grouped), pixels - grouped, channels, planes.right(grouped)
    transpose_run(machine, *rest)


def _load_columns(
    machine: Machine, bands: Sequence[Size], rows: SomeRows, tiles: Tiles
) -> Tiles:
    mask, loaded = all_lanes(machine.sum), list[ir.Value]()
    for tile, band in zip(tiles, bands, strict=True):
        for index, address in zip(rows.indices, rows.addresses(band), strict=True):
            tile = machine.sme.load_tile_slice(
                tile, index, address, mask, sme.Layout.Vertical
            )
        loaded.append(tile)
    return loaded
