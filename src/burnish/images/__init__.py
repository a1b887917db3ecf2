"""Image files to and from arrays, and the layouts of a sphere of directions."""

from burnish.images.decoded import MAX_PIXELS, MAX_SIDE
from burnish.images.reading import decode_image, read_image
from burnish.images.writing import SUFFIXES, encode_image, write_image

__all__ = ["MAX_PIXELS", "MAX_SIDE", "SUFFIXES", "decode_image", "encode_image", "read_image", "write_image"]
