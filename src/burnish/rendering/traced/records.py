"""The records that the tracer's kernels share with the host."""

from burnish.rendering.emitters.lamps import LAMP_GROUP
from burnish.wgsl import Struct, constants

PATH = Struct(
    "Path",
    origin="vec3f",
    sample="u32",  # its number among the pixel's samples
    direction="vec3f",
    pdf="f32",  # with which that direction was drawn
    last_vertex="vec3f",  # and where
    seed="u32",  # the pixel's
    throughput="vec3f",
    allowance="f32",  # the radiance that it may still add
    diffuse_share="vec3f",  # of the throughput, at the first surface
    flags="u32",
    uv="vec2f",  # these three are the hit that waits to be shaded
    instance="u32",
    triangle="u32",
    media="vec4u",
    iors="vec4f",
    bounces="u32",
    vertices="u32",
)
JOB = Struct(
    "Job",
    background="vec4f",  # what glass shows of it, and 1 unless it is transparent
    size="vec2u",  # of the picture
    first_pixel="u32",  # a tile is a run of pixels, row after row
    slots="u32",
    lanes="u32",  # slots for each pixel
    first_sample="u32",
    samples="u32",  # how many there will be in all, once this job is done
    steps="u32",  # rays that a thread may follow in one dispatch
    queues="u32",
    bounces="u32",
    seed="u32",
    clamp="f32",
    sees_through="u32",  # whether glass shows the background
    has_shadows="u32",
    traits="u32",  # their first texel
    pane_maps="u32",  # and that of a word for each instance (see queues.py)
    ground_strength="f32",
    fades_ground="u32",  # toward the picture's border
)
LIGHTS = Struct(
    "Lights",
    distant=LAMP_GROUP,
    placed=LAMP_GROUP,
    above="vec3f",  # the hemisphere lights' radiance
    sky_first="u32",
    below="vec3f",
    sky_depth="u32",
    sky_irradiance="f32",
    are_sampled="u32",  # see STRATEGIES
    are_met="u32",
)

# The words of the `counters` buffer. The last is the first of one for each queue.
PATHS_ENDED, SLOTS_WAITING, QUEUE_LENGTHS = range(3)

PARTS = (
    constants(PATHS_ENDED=PATHS_ENDED, SLOTS_WAITING=SLOTS_WAITING, QUEUE_LENGTHS=QUEUE_LENGTHS, NO_QUEUE=0xFFFFFFFF),
    PATH.wgsl,
    JOB.wgsl,
)
