"""Judges passes and edits by LLVM's verifier, its JIT and its own passes."""

import random
import re
import subprocess
from collections import Counter

from llvmlite import ir

from dialectgen.ir import format_module
from dialectgen.ir.edit.operands import operands_of
from dialectgen.rewrite import PassManager, RewriteError, Rewriter
from dialectgen.runtime import parse_module
from oracles.random_modules import random_module
from oracles.rewriter_edits import EDITS

_LLVM_CLEANUP = ",".join(["adce,early-cse<memssa>,gvn"] * 3)


def _output(*command, given):
    done = subprocess.run(
        command, input=given, capture_output=True, text=True, timeout=60, check=False
    )
    assert done.returncode == 0, f"{command[0]}: {done.returncode} {done.stderr[:2000]}"
    return done.stdout


def _calls(text):
    return Counter(re.findall(r"(?:call|invoke) [^@\n]*@([\w.]+)\(", text))


def _is_free(instruction):
    """Whether an edit may touch it. A coroutine's markers must stay as they were written."""
    if instruction.opname in ("phi", "landingpad"):
        return False
    near = [instruction, *operands_of(instruction)]
    calls = [each for each in near if isinstance(each, ir.CallInstr)]
    return not any(
        str(getattr(c.callee, "name", "")).startswith("llvm.coro") for c in calls
    )


class Trial:
    """One random program, and what it prints. `opt` and `lli` are LLVM's programs."""

    def __init__(self, seed, opt, lli):
        self.seed, self.opt, self.lli = seed, opt, lli
        self.text = random_module(seed)
        self.printed = self._run(self.text)
        self._judged = {format_module(parse_module(self.text))}

    def _run(self, text):
        # The pipeline verifies, and splits the coroutines.
        lowered = _output(self.opt, "-S", "-passes=default<O0>", given=text)
        return _output(self.lli, "-O0", given=lowered)

    def _judge(self, module):
        text = format_module(module)
        if text not in self._judged and not module.triple.startswith(
            ("aarch64", "amdgcn")
        ):
            assert self._run(text) == self.printed, "the program prints something else"
        self._judged.add(text)
        return text

    def check_passes(self, pipeline):
        module = parse_module(self.text)
        PassManager(pipeline).run(module)
        return self._judge(module)

    def check_kept_calls(self):
        ours = _calls(self.check_passes("cse,dce"))
        theirs = _output(self.opt, "-S", f"-passes={_LLVM_CLEANUP}", given=self.text)
        missing = _calls(theirs) - ours
        assert not missing, f"removed calls that LLVM keeps: {dict(missing)}"

    def check_edits(self, count=60):
        """Makes random edits, and returns those that the rewriter did not refuse."""
        pick, module, rw = random.Random(self.seed), parse_module(self.text), Rewriter()
        made = []
        for _ in range(count):
            cases = [f for f in module.functions if f.name.startswith("case")]
            blocks = pick.choice(cases).blocks
            target = pick.choice(
                [each for b in blocks for each in b.instructions if _is_free(each)]
            )
            rw.position_before(target)
            edit = pick.choice(EDITS)
            try:
                edit(rw, target, pick)
            except RewriteError:
                continue
            made.append(edit)
        self._judge(module)
        return made
