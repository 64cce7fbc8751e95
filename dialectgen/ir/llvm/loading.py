"""Loading objects into this very process. Nothing else here hands input to its LLVM."""

from collections.abc import Sequence

from dialectgen.diagnostics.messages import error
from dialectgen.ir.llvm.libraries import process_libraries


class Library:
    """Objects that the child compiled, linked against this process while this lives."""

    def __init__(self, objects: Sequence[bytes], exports: Sequence[str]) -> None:
        from llvmlite import binding  # It takes longer to import than all of `ir`.

        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        process_libraries()
        builder = binding.JITLibraryBuilder().add_current_process()
        for content in objects:
            builder.add_object_img(content)
        for name in exports:
            builder.export_symbol(name)
        try:
            # Unlike MCJIT, this linker reports a missing symbol without aborting.
            self._jit = binding.create_lljit_compiler(suppress_errors=True)
            self._code = builder.link(self._jit, "dialectgen")
        except RuntimeError as failure:
            raise error(f"cannot load the compiled code: {failure}") from None

    def address(self, name: str) -> int:
        return self._code[name]

    def __del__(self) -> None:
        if code := getattr(self, "_code", None):
            code.close()  # Before the linker that it belongs to.
