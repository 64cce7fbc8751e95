"""Times the language server's diagnostics after a keystroke, beside a cold `dialectgen check`.

Needs the `lsp` extra and Linux, for the server's CPU time. Each keystroke goes into
defs/sme/Tiles.td, whose root the server finds for itself, and gives a text not seen before.
"""

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from lsprotocol import types
from processes import measure
from pygls.lsp.client import LanguageClient

ROOT = Path(__file__).parents[1]
TILES = ROOT / "defs/sme/Tiles.td"
DIALECTGEN = [sys.executable, "-m", "dialectgen"]
# The text before and after each keystroke, which adds a number, and whether that is a mistake.
EDITS = {
    "in a summary": ('"copy a tile', '"copy a tile{}', False),
    "in an operand's name": ("TypeSize:$size", "TypeSize:$size{}", False),
    "an unknown $name": ("(eq $tile)", "(eq $tile{})", True),
    "a syntax error": ("let summary =", "let summary {}", True),
}


def server_seconds() -> float:
    """The CPU time of our only child."""
    (child,) = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return int(Path(f"/proc/{child}/schedstat").read_text().split()[0]) / 1e9


async def keystrokes(
    runs: int, cache: str, cold: Callable[[], None]
) -> dict[str, list[tuple[float, float]]]:
    """CPU and wall seconds, from sending a change to having its diagnostics."""
    client, arrived = LanguageClient("benchmark", "0"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
        lambda p: arrived.put_nowait(p)
    )
    environment = {
        **os.environ,
        "PYTHONPYCACHEPREFIX": cache,
        "PYTHONDONTWRITEBYTECODE": "",
    }
    await client.start_io(*DIALECTGEN, "lsp", env=environment)
    await client.initialize_async(
        types.InitializeParams(types.ClientCapabilities(), root_uri=ROOT.as_uri())
    )
    client.initialized(types.InitializedParams())
    text, uri, version = TILES.read_text(), TILES.as_uri(), 0
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(
            types.TextDocumentItem(uri, "tablegen", 0, text)
        )
    )
    await arrived.get()
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in EDITS}
    for _ in range(runs):
        cold()
        await asyncio.sleep(1.5)  # The full check that follows a pause is not timed.
        for name, (old, new, is_mistake) in EDITS.items():
            version += 1
            change = types.TextDocumentContentChangeWholeDocument(
                text.replace(old, new.format(version), 1)
            )
            document = types.VersionedTextDocumentIdentifier(version, uri)
            cpu, wall = server_seconds(), time.perf_counter()
            client.text_document_did_change(
                types.DidChangeTextDocumentParams(document, [change])
            )
            while ((found := await arrived.get()).uri, found.version) != (uri, version):
                pass
            results[name].append((server_seconds() - cpu, time.perf_counter() - wall))
            assert bool(found.diagnostics) == is_mistake, (name, found.diagnostics)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    runs, checks = parser.parse_args().runs, []
    with tempfile.TemporaryDirectory() as cache:

        def cold() -> None:
            wall = time.perf_counter()
            cpu, _ = measure([*DIALECTGEN, "check", str(ROOT / "defs/sme.td")], cache)
            checks.append((cpu, time.perf_counter() - wall))

        cold()  # Fills the cache of bytecode.
        checks.clear()
        results = asyncio.run(keystrokes(runs, cache, cold))
    peer = [statistics.median(each) for each in zip(*checks, strict=True)]
    print(f"{'medians':32} {'CPU':>15} {'wall':>15}")
    for name, samples in {"dialectgen check defs/sme.td": checks, **results}.items():
        medians = map(statistics.median, zip(*samples, strict=True))
        print(
            f"{name:32}",
            *(f"{m:7.3f} s {m / p:4.2f}x" for m, p in zip(medians, peer, strict=True)),
        )


if __name__ == "__main__":
    main()
