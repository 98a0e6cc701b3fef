"""LLVM turns the kernels' code into machine code for one platform."""

from typing import NamedTuple

from make24_engine.toolchain.platforms import Platform
from make24_engine.toolchain.translation import Translation


class Variant(NamedTuple):
    """One copy of the kernels in a library. `library.compiled` picks the one to run."""

    processor: str
    suffix: str


VARIANTS = {
    "x86_64": [Variant("x86-64", ""), Variant("x86-64-v3", "_vector")],
    "aarch64": [Variant("generic", "")],
}


def object_code(kernels: Translation, platform: Platform, variant: Variant) -> bytes:
    from llvmlite import binding as llvm

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(platform.triple).create_target_machine(
        cpu=variant.processor, opt=3, reloc="pic", codemodel="small"
    )
    module = llvm.parse_bitcode(kernels.bitcode)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for name in kernels.entry_points:
        function = module.get_function(name)
        function.name = name + variant.suffix
        if platform.system == "windows":
            function.storage_class = "dllexport"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = True
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))
