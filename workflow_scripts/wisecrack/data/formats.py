"""The names and signatures of picture files. The Snakefile imports this, so it needs no library."""

import re
from importlib.util import find_spec

RAW, JPEG_XL = "camera RAW", "JPEG XL"
# The extra that brings each one's decoder, and that decoder's module.
EXTRAS = {RAW: ("raw", "rawpy"), JPEG_XL: ("jxl", "pyjpegxl")}
# What a camera saves beside a RAW file.
DEVELOPED = (".jpg", ".jpeg", ".heic", ".heif", ".hif")
_READABLE = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".jif", ".mpo", ".png", ".apng", ".gif", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".bmp", ".jp2", ".j2k", ".jpf", ".jpx"),
    *(".pbm", ".pgm", ".ppm", ".pnm"),
)
# Photos that Pillow does not read. Those with no extra are listed so that each gets a failed row.
_FOREIGN = {
    RAW: (
        *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq", ".kdc"),
        *(".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2"),
        *(".srf", ".srw", ".x3f"),
    ),
    JPEG_XL: (".jxl",),
    "JPEG XR": (".jxr", ".wdp", ".hdp"),
    "Photoshop": (".psd", ".psb"),
    "GIMP": (".xcf",),
    "OpenEXR": (".exr",),
    "Radiance HDR": (".hdr",),
    "Targa": (".tga",),
    "PCX": (".pcx",),
    "QOI": (".qoi",),
    "BPG": (".bpg",),
}
_SIGNATURES = {
    RAW: re.compile(
        rb"II\*\0.{4}(CR\x02|IIII)|.{4}ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|MMOR|IIU\0|FOVb|\0MRM", re.DOTALL
    ),
    JPEG_XL: re.compile(rb"\xff\x0a|\0\0\0\x0cJXL "),
    "Photoshop": re.compile(rb"8BPS"),
}
EXTENSIONS = _READABLE + tuple(extension for group in _FOREIGN.values() for extension in group)


def foreign_by_name(name: str) -> str | None:
    return next((kind for kind, endings in _FOREIGN.items() if name.lower().endswith(endings)), None)


def foreign_by_signature(start: bytes) -> str | None:
    return next((kind for kind, signature in _SIGNATURES.items() if signature.match(start)), None)


def decodable() -> list[str]:
    """The formats whose extra is installed."""
    return [kind for kind, (_, module) in EXTRAS.items() if find_spec(module)]


def unsupported(kind: str) -> str:
    """The reason for a failed row."""
    if kind in EXTRAS and kind not in decodable():
        return f"unsupported format: {kind}; install the extra wisecrack[{EXTRAS[kind][0]}]"
    return f"unsupported format: {kind}; export it as JPEG or PNG"
