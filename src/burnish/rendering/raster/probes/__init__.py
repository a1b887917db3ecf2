from types import SimpleNamespace

NO_PROBES = SimpleNamespace(parts=("rendering/raster/probes/none.wgsl",), resources={})


class Probes:
    def __init__(self, *a):
        pass

    def current(self, c):
        return NO_PROBES
