"""A device that the driver gave up. This runs in a process of its own, since the fault that it guards is an abort."""

import subprocess
import sys

_PROGRAM = """
import burnish as bn
scene = bn.Scene()
scene.add(bn.Box())
renderer, options = bn.Renderer(), {"size": 4, "passes": ["id"]}
renderer.render(scene, **options)
renderer._device.raw.destroy()
try:
    renderer.render(scene, **options)
except bn.BurnishError as error:
    print(type(error).__name__, error)
print(bn.Renderer().render(scene, **options).id.max())
"""


def test_a_lost_device_is_an_error_and_the_next_renderer_opens_another():
    done = subprocess.run([sys.executable, "-c", _PROGRAM], capture_output=True, text=True, check=True)
    error, seen = done.stdout.splitlines()
    assert error.startswith("DeviceError") and "was lost" in error
    assert seen == "1"
