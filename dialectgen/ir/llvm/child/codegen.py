"""Optimising, and generating code."""

import re

from llvmlite import binding

from dialectgen.ir.llvm.child.parsing import printed, upgrade_debug_info
from dialectgen.ir.llvm.workarounds import hide_constant_slices, switch_mode_first

_UNKNOWN_INTRINSIC = re.compile(
    r'^; Unknown intrinsic\n(?:;.*\n)*declare [^@]*@"?([^"(]+)', re.MULTILINE
)

# The members of `backend.Machine` and `backend.Tuning`.
_Machine = tuple[str, str, str, str]
_Tuning = tuple[int, bool, bool]

binding.initialize_all_targets()
binding.initialize_all_asmprinters()
binding.initialize_native_asmparser()


def target_machine(machine: _Machine, level: int) -> binding.TargetMachine:
    triple, cpu, features, code_model = machine
    return binding.Target.from_triple(triple).create_target_machine(
        cpu, features, opt=level, reloc="pic", codemodel=code_model
    )


def describe_host() -> _Machine:
    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return binding.get_process_triple(), binding.get_host_cpu_name(), features, "small"


def data_layout(machine: _Machine) -> str:
    with target_machine(machine, 0) as generator:
        return str(generator.target_data)


def generate(
    texts: list[str], machine: _Machine, tuning: _Tuning, form: str
) -> tuple[list[str], bytes]:
    """Links `texts`. Returns the unknown intrinsics or, if there are none, the code."""
    level, unrolls, reduces_strength = tuning
    upgrade_debug_info(True)
    binding.set_option("dialectgen", f"-disable-lsr={int(not reduces_strength)}")
    with (
        binding.create_context() as context,
        target_machine(machine, level) as generator,
        binding.parse_assembly(texts[0], context) as module,
    ):
        module.triple, module.data_layout = machine[0], str(generator.target_data)
        for text in texts[1:]:
            module.link_in(binding.parse_assembly(text, context))
        module.verify()
        if unknown := _UNKNOWN_INTRINSIC.findall(str(module)):
            return unknown, b""
        _optimize(module, generator, level, unrolls)
        text = printed(module)
        if form == "llvm":
            return [], text.encode()
        if (mended := switch_mode_first(hide_constant_slices(text))) == text:
            return [], _emit(module, generator, form)
        with binding.parse_assembly(mended, context) as other:
            return [], _emit(other, generator, form)


def _emit(
    module: binding.ModuleRef, generator: binding.TargetMachine, form: str
) -> bytes:
    if form == "obj":
        return generator.emit_object(module)
    generator.set_asm_verbosity(True)
    return generator.emit_assembly(module).encode()


def _optimize(
    module: binding.ModuleRef,
    generator: binding.TargetMachine,
    level: int,
    unrolls: bool,
) -> None:
    with binding.create_pipeline_tuning_options(level) as tuning:
        tuning.loop_unrolling = tuning.loop_interleaving = unrolls and level > 1
        tuning.loop_vectorization = tuning.slp_vectorization = level > 1
        with (
            binding.create_pass_builder(generator, tuning) as builder,
            builder.getModulePassManager() as manager,
        ):
            manager.run(module, builder)


def run_passes(text: str, machine: _Machine, steps: list[str | int]) -> str:
    """A step is a method of llvmlite's pass manager, or a default pipeline's level."""
    upgrade_debug_info(False)
    with (
        binding.create_context() as context,
        target_machine(machine, 2) as generator,
        binding.parse_assembly(text, context) as module,
    ):
        module.data_layout = module.data_layout or str(generator.target_data)
        module.verify()
        for step in steps:
            if isinstance(step, int):
                _optimize(module, generator, step, unrolls=True)
            else:
                _run_pass(module, generator, step)
        return printed(module)


def _run_pass(
    module: binding.ModuleRef, generator: binding.TargetMachine, method: str
) -> None:
    with (
        binding.create_pipeline_tuning_options() as tuning,
        binding.create_pass_builder(generator, tuning) as builder,
        binding.create_new_module_pass_manager() as manager,
    ):
        getattr(manager, method)()
        manager.run(module, builder)
