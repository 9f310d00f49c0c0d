"""Reads weights that torch saved before 1.6, such as the released CBARTs. torch itself no longer can safely.

The file is five pickles and then each storage's bytes. Unpickling yields only tuples, strings and numbers.
"""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig

DTYPES = {
    f"{name}Storage": getattr(torch, name.lower())
    for name in ("BFloat16", "Bool", "Double", "Float", "Half", "Int", "Long")
} | {"ByteStorage": torch.uint8}
COUNT_BYTES = 8


class _Inert(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda storage, offset, size, stride, *_: (storage, (size, stride, offset))
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda tensor, *_: tensor
        if module == "torch" and name in DTYPES:
            return name
        raise pickle.UnpicklingError(f"{module}.{name} is no tensor")

    def persistent_load(self, storage: Any) -> tuple[str, str]:
        _, kind, key, *_ = storage
        return key, kind


def from_pretrained(loader: Any, folder: Path, **options: Any) -> Any:
    """As that method of a model's class, or of an auto class."""
    path = folder / "pytorch_model.bin"
    if not path.is_file() or any(folder.glob("*.safetensors")) or zipfile.is_zipfile(path):
        return loader.from_pretrained(folder, **options)
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if hasattr(loader, "from_config"):  # an auto class, which takes no weights without a path
        with torch.device("meta"):
            loader = type(loader.from_config(config))
    return loader.from_pretrained(None, config=config, state_dict=_read(path), **options)


def _read(path: Path) -> dict[str, Tensor]:
    storages = {}
    with path.open("rb") as file:
        *_, views, keys = (_Inert(file).load() for _ in range(5))
        kinds = dict(storage for storage, _ in views.values())
        for key in keys:
            dtype = DTYPES[kinds[key]]
            size = int.from_bytes(file.read(COUNT_BYTES), "little") * dtype.itemsize
            if not 0 < size <= path.stat().st_size - file.tell():
                raise EOFError(f"{path.name} is cut short")
            storages[key] = torch.frombuffer(bytearray(file.read(size)), dtype=dtype)
    return {name: storages[key].as_strided(*layout) for name, ((key, _), layout) in views.items()}
