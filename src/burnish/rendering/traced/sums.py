"""For each slot, the sums of what its paths have found."""

from functools import lru_cache

from burnish.rendering.options import LIGHT_PARTS, Options
from burnish.wgsl import Parts, Snippet

# Each is a vec4f. `light` ends with the share of the background that shows. `ground` is the strength of the shadow
# catcher, the light that it would get in the open, and the light that it gets. `subset` is `light` from only some
# of the samples, which tells how noisy a pixel is.
CHANNELS = ("light", "ground", "albedo", "normal", "subset", *LIGHT_PARTS)


def subset_share(samples: int) -> float:
    """The subset is samples 1, 4 to 7, 16 to 31 and so on: evenly spread runs, and about half of any number."""
    return sum(len(range(samples)[4**power : 2 * 4**power]) for power in range(16)) / samples


def channels_for(options: Options, has_ground: bool) -> tuple[str, ...]:
    guides = ("albedo", "normal", "subset") * options.denoise
    parts = LIGHT_PARTS * any(name in LIGHT_PARTS for name in options.passes)
    return "light", *("ground",) * has_ground, *guides, *parts


@lru_cache(64)
def sums_parts(channels: tuple[str, ...]) -> Parts:
    """Fills sums.wgsl's slots. The compiler drops all work on a channel that is not stored."""
    places = {name: f"slot_sums[{index}u * job.slots + slot]" for index, name in enumerate(channels)}
    loads = " ".join(f"sums.{name} = {place};" for name, place in places.items())
    stores = " ".join(f"{place} = sums.{name};" for name, place in places.items())
    text = f"struct Sums {{ {', '.join(f'{name}: vec4f' for name in CHANNELS)} }}\n"
    return (Snippet(f"{text}fn load_sums(slot: u32) {{ {loads} }}\nfn store_sums(slot: u32) {{ {stores} }}"),)
