"""What a model holds, as plain data for `burnish info`."""

from typing import Any

from burnish.formats.contents import Contents
from burnish.scene import Material, Texture


def summarize(contents: Contents) -> dict[str, Any]:
    """Counts are of the selected scene, with every instance counted."""
    scene = contents.scene
    materials = list(dict.fromkeys(item.material for item in scene.objects))
    images = {id(texture.pixels) for material in materials for texture in _maps(material).values()}
    counts = {"objects": len(scene.objects), "meshes": len({item.mesh for item in scene.objects})}
    counts |= dict.fromkeys(("vertices", "triangles", "lines", "points"), 0)
    for item in scene.objects:
        counts["vertices"] += len(item.mesh.positions)
        counts[item.mesh.mode] += len(item.mesh.indices)
    counts |= {"materials": len(materials), "images": len(images)}
    counts |= {"lights": len(scene.lights), "cameras": len(scene.cameras)}
    low, high = scene.bounds()
    return {
        "version": 1,
        "format": contents.format,
        "generator": contents.generator,
        "counts": counts,
        "bounds": {"min": low.tolist(), "max": high.tolist(), "size": (high - low).tolist()},
        "materials": [_material(material) for material in materials],
        "scenes": contents.scenes,
        "animations": [{"name": name, "duration": duration} for name, duration in contents.animations],
        "variants": contents.variants,
        "cameras": [camera.name for camera in scene.cameras],
        "extensions": list(contents.extensions),
        "ignored_extensions": [name for name, is_supported in contents.extensions.items() if not is_supported],
        "warnings": scene.warnings,
    }


def _maps(material: Material) -> dict[str, Texture]:
    return {slot: value for slot, value in material.values.items() if isinstance(value, Texture)}


def _material(material: Material) -> dict[str, Any]:
    maps = _maps(material)
    return {
        "name": material.name,
        "settings": {name: value for name, value in material.values.items() if name not in maps},
        "maps": {slot: [texture.pixels.shape[1], texture.pixels.shape[0]] for slot, texture in maps.items()},
    }
