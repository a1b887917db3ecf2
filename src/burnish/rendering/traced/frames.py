"""Frames at the `traced` quality: the tracer's light, with the rasteriser's data passes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import tee

import numpy as np

from burnish.rendering.frame import Frame
from burnish.rendering.options import PASSES, Options
from burnish.rendering.stream import View
from burnish.rendering.traced.denoising import denoiser
from burnish.rendering.traced.developing import developed
from burnish.rendering.traced.integrator import Accumulation
from burnish.rendering.traced.means import light_passes
from burnish.rendering.traced.schedule import Schedule

Rasteriser = Callable[[Iterable[View], Options], Iterator[View]]


def traced_frames(
    views: Iterable[View], options: Options, rasterise: Rasteriser, is_progressive: bool = False
) -> Iterator[Frame]:
    """A frame for each view or, if it is progressive, several with ever more samples."""
    if options.denoise:
        denoiser()  # if it is missing, say so before any work
    lit = tuple(name for name in options.passes if name in PASSES and PASSES[name].is_light)
    data_views = None
    if others := tuple(name for name in options.passes if name not in lit):
        views, again = tee(views)
        data_views = rasterise(again, replace(options, passes=others))
    for view in views:
        data = next(data_views).frame().passes if data_views else {}
        drawn, is_drawn = _lines_and_points(view, replace(options, passes=lit), rasterise)
        for samples, light in _pictures(view, options, is_progressive):
            for name, pixels in drawn.items():
                light[name][is_drawn] = pixels
            yield Frame(view.camera, {name: (light if name in lit else data)[name] for name in options.passes}, samples)


def _pictures(view: View, options: Options, is_progressive: bool) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
    size, owner, snapshot = view.size, view.capture.owner, view.capture.snapshot
    schedule = Schedule(options, size[0] * size[1], is_progressive)
    picture = Accumulation(view.camera, size, options)
    for samples in schedule.passes():
        # Another render may come between two passes, so each takes the device anew.
        with owner.holding(snapshot) as integrators:
            means = integrators.traced.trace(picture, samples, schedule.count_paths)
        schedule.end_pass()
        if is_progressive or not schedule.upcoming:
            light = light_passes(means, samples.stop)
            with owner.holding(snapshot) as integrators:
                light |= developed(light["light"], integrators.scene, view.camera, options, samples.stop)
            yield samples.stop, light


def _lines_and_points(view: View, options: Options, rasterise: Rasteriser) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """They have no area for a ray to meet, so they are rasterised. Returns their pixels in each pass, and where."""
    snapshot = view.capture.snapshot
    ids = [tags[0] for tags, mesh in zip(snapshot.tags, snapshot.meshes, strict=True) if mesh.mode != "triangles"]
    if not ids:
        return {}, np.empty(0, bool)
    plain = replace(options, passes=(*options.passes, "id"), quality="default", shadows=False)
    (drawn,) = rasterise([View(view.capture, view.camera, view.size)], plain)
    is_drawn = np.isin(drawn.passes["id"], ids)
    return {name: drawn.passes[name][is_drawn] for name in options.passes}, is_drawn
