"""Pieces of OBJ and PLY text."""

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\n"


def triangles(item):
    return item.mesh.positions[item.mesh.indices]


def ply(form, *declarations):
    xyz = "".join(f"property float {axis}\n" for axis in "xyz")
    return f"ply\nformat {form} 1.0\n" + "\n".join(declarations).replace("XYZ\n", xyz) + "\nend_header\n"


def rows(keyword, table):
    return "".join(keyword + "".join(f" {number:.6f}" for number in row) + "\n" for row in table)


def faces(table, form="{0}"):
    return "".join("f " + " ".join(form.format(index + 1) for index in face) + "\n" for face in table)
