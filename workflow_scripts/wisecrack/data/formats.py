"""The names and signatures of picture files. The Snakefile imports this, so it needs no library."""

import re

RAW = "camera RAW"
_READABLE = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".jif", ".mpo", ".png", ".apng", ".gif", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".bmp", ".jp2", ".j2k", ".jpf", ".jpx"),
    *(".pbm", ".pgm", ".ppm", ".pnm"),
)
# Photos that no decoder here reads. They are listed all the same, so that each gets a failed row.
_UNSUPPORTED = {
    RAW: (
        *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq", ".kdc"),
        *(".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2"),
        *(".srf", ".srw", ".x3f"),
    ),
    "JPEG XL": (".jxl",),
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
    "JPEG XL": re.compile(rb"\xff\x0a|\0\0\0\x0cJXL "),
    "Photoshop": re.compile(rb"8BPS"),
}
EXTENSIONS = _READABLE + tuple(extension for group in _UNSUPPORTED.values() for extension in group)


def unsupported_by_name(name: str) -> str | None:
    return next((kind for kind, endings in _UNSUPPORTED.items() if name.lower().endswith(endings)), None)


def unsupported_by_signature(start: bytes) -> str | None:
    return next((kind for kind, signature in _SIGNATURES.items() if signature.match(start)), None)
