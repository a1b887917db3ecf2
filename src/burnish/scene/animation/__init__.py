"""Animation as plain data.

A `Rig` keeps every number that can be animated in one array, where each has a *slot*. A `Clip` overwrites some of
them at a given time. The `Skeleton` turns them into matrices, and each `Deformer` into vertices. A `Player` ties a rig,
which never changes and is shared, to the objects, lamps, materials and cameras of one scene or group.
"""
