"""Loads a file of `torch.save`'s for the `samebits` command, which cannot unpickle.

The file is standard input, and the one argument names a tensor or is empty. That tensor goes to
standard output as safetensors. A refusal is the last line of standard error.
"""

import json
import pickle
import re
import sys
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

# Before this release, a crafted file could run code even under weights_only (CVE-2025-32434).
SAFE_RELEASE = (2, 6)
MAX_UNPACKED_GIB = 16
FILE = "/dev/stdin"


def load() -> Any:
    try:
        import torch
    except ImportError:
        sys.exit(f"{sys.executable} has no PyTorch; install it, or save the tensor with np.save")
    if tuple(map(int, re.findall(r"\d+", torch.__version__)[:2])) < SAFE_RELEASE:
        sys.exit("PyTorch loads files safely only from 2.6 on; save the tensor with np.save")
    try:
        return torch.load(FILE, "cpu", weights_only=True, mmap=zipfile.is_zipfile(FILE))
    except pickle.UnpicklingError:
        sys.exit("PyTorch's weights-only loader refuses it; save the tensor by itself")
    except Exception as error:
        sys.exit(f"PyTorch says: {error!s:.200}".splitlines()[0])


def tensors_in(saved: Any, path: tuple[str, ...], seen: set[int]) -> Iterator[tuple[str, Any]]:
    """Each tensor in nested dictionaries and lists, named by its keys with dots between them."""
    import torch

    if isinstance(saved, torch.Tensor):
        yield ".".join(path), saved
    elif isinstance(saved, Mapping | list | tuple) and id(saved) not in seen:
        seen.add(id(saved))
        for key, item in saved.items() if isinstance(saved, Mapping) else enumerate(saved):
            yield from tensors_in(item, (*path, str(key)), seen)


def choose(tensors: list[tuple[str, Any]], wanted: str, advice: str) -> Any:
    matches = [tensor for name, tensor in tensors if wanted in ("", name)]
    if len(matches) == 1:
        return matches[0]
    if not tensors:
        sys.exit("it holds no tensor")
    names = ", ".join(f"{name[:32]!r}" for name, _ in tensors[:8])
    names += " and more" if len(tensors) > 8 else ""
    if matches:
        sys.exit(f"it holds several tensors ({names}); {advice}")
    sys.exit(f"it has no tensor {wanted[:32]!r}; choose from {names}")


def write(tensor: Any) -> None:
    import torch

    dtype = str(tensor.dtype).removeprefix("torch.")
    kind = re.fullmatch(r"(bf|[fiuc])(?:loat|i?nt|omplex)(\d+)|bool", dtype)
    if kind is None or tensor.layout != torch.strided or tensor.is_meta or tensor.is_nested:
        sys.exit(f"only dense tensors of the usual types are read, and this one of {dtype} is not")
    size = tensor.numel() * tensor.element_size()
    if size > max(MAX_UNPACKED_GIB << 30, tensor.untyped_storage().nbytes()):
        sys.exit(f"the tensor expands to more than {MAX_UNPACKED_GIB} GiB")
    code = "BOOL" if dtype == "bool" else kind[1].upper() + kind[2]
    entry = {"dtype": code, "shape": list(tensor.shape), "data_offsets": [0, size]}
    header = json.dumps({"values": entry}).encode()
    sys.stdout.buffer.write(len(header).to_bytes(8, "little") + header)
    if size > 0:
        packed = tensor.detach().resolve_conj().resolve_neg().contiguous()
        sys.stdout.buffer.write(packed.as_strided([packed.numel()], [1]).view(torch.uint8).numpy())


if __name__ == "__main__":
    write(choose(list(tensors_in(load(), (), set())), *sys.argv[1:]))
