"""Burnish at its defaults: image-based light, shadows, occlusion, five coverage samples and a tone curve."""

import harness

import burnish as bn

given = harness.arguments()
scene = bn.load(given.model)
scene.environment = bn.Environment.load(given.env)
bounds = scene.bounds()
renderer = bn.Renderer()


def views(eyes):
    target = bounds.mean(0)
    cameras = (bn.Camera.look_at(eye, target, harness.FOV) for eye in eyes)
    return (frame.rgba for frame in renderer.render_views(scene, cameras, size=given.size, quality=given.quality))


harness.measure(given, bounds, views, renderer.adapter)
