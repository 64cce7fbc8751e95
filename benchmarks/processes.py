"""Times whole processes beside a peer: CPU seconds, the least of interleaved runs."""

import os
import subprocess


def measure(command: list[str], cache: str) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of a process. Bytecode is cached, as installed."""
    environment = {
        **os.environ,
        "PYTHONPYCACHEPREFIX": cache,
        "PYTHONDONTWRITEBYTECODE": "",
    }
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(commands: dict[str, list[str]], runs: int, cache: str) -> None:
    """The first command is the peer."""
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            results[name].append(measure(command, cache))
    peer = min(next(iter(results.values())))[0]
    for name, samples in results.items():
        seconds, megabytes = min(samples)
        print(
            f"  {name:34} {seconds:6.3f} s {seconds / peer:5.2f}x {megabytes:5.0f} MB"
        )
