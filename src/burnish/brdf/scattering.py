"""The WGSL that puts any model behind bsdf/interface.wgsl."""

from collections.abc import Mapping, Set

from burnish.parameters import Parameter
from burnish.wgsl import Snippet, constants

Parts = tuple[str | Snippet, ...]

PBR_SCATTERING: Parts = ("brdf/bsdf/pbr.wgsl",)


def scattering_parts(functions: Set[str]) -> Parts:
    """The slot of a model that defines these functions of the contract, with a default for each that it lacks."""
    defaults = [name for name in ("bsdf", "delta_lobes", "transmittance") if name not in functions]
    if "sample_sphere" not in functions:
        defaults.append("own_sampler" if "sample" in functions and "bsdf" not in functions else "no_sampler")
    files = [f"brdf/bsdf/defaults/{name}.wgsl" for name in defaults]
    return constants(HAS_BSDF="bsdf" in functions), *files, "brdf/bsdf/any.wgsl"


def interface_parts(parameters: Mapping[str, Parameter], transmits: bool) -> Parts:
    def read(name: str, otherwise: str) -> str:
        return f"p.{name}" if transmits and name in parameters and parameters[name].kind == "number" else otherwise

    medium = Snippet(
        f"fn model_ior(p: Parameters) -> f32 {{ return finite_ior({read('ior', '1.0')}); }}\n"
        f"fn model_dispersion(p: Parameters) -> f32 {{ return {read('dispersion', '0.0')}; }}"
    )
    return constants(TRANSMITS=transmits), medium, "brdf/bsdf/interface.wgsl"
