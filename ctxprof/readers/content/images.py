"""An image costs tokens by its dimensions, so only those are kept, with a digest that tells it from others."""

import binascii
import io
import zlib

from ctxprof.model.session import Image
from ctxprof.readers.content import fields

UNKNOWN = Image()
_HEADER_CHARACTERS = 1 << 18  # room for a JPEG's metadata, which comes before its size
_MAX_SIDE = 100_000
_NO_PICTURES = ("data:application/pdf", "data:audio/", "data:video/")
_FROM_URL_SAFE = str.maketrans("-_", "+/")  # Google's client writes that alphabet


def dimensions(data: object) -> Image:
    """The image in base64 text or a data URL. Of any other address, only the identity is known."""
    import imagesize

    if type(data) is not str or not data:
        return UNKNOWN
    if data.startswith(_NO_PICTURES):  # gateways take any file in an image's place
        return attachment(data[5:100], data)
    start = data.find(",", 0, 100) + 1
    header, digest = data[start : start + _HEADER_CHARACTERS], _digest(data[start:])
    if "-" in header or "_" in header:
        header = header.translate(_FROM_URL_SAFE)
    try:
        width, height = imagesize.get(io.BytesIO(binascii.a2b_base64(header)))
    except ValueError:
        return Image(digest=digest)
    sound = 0 < width <= _MAX_SIDE and 0 < height <= _MAX_SIDE
    return Image(int(width), int(height), digest) if sound else Image(digest=digest)


def attachment(media_type: object, data: object) -> Image:
    """Data of any media type. What is no picture has no size that could be worked out."""
    kind = fields.text(media_type).partition("/")[0]
    if kind == "image":
        return dimensions(data)
    return Image(digest=_digest(fields.as_text(data)), stands_for=kind if kind in ("audio", "video") else "document")


def _digest(data: str) -> int:
    """All of the data counts, since two screenshots may differ in one spot. A checksum reads gigabytes a second."""
    return len(data) << 32 | zlib.crc32(data.encode())
