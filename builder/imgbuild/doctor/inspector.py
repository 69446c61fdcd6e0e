"""Run by the Python that is examined, which may be as old as 3.6. It prints a line of JSON after each step,
so that the first survives a torch that crashes on import.
"""

import sys

# `python -c` puts the current folder first, where a project's json.py or torch/ would be run.
sys.path[:] = [folder for folder in sys.path if folder]

import importlib  # noqa: E402
import json  # noqa: E402
import runpy  # noqa: E402
from importlib.util import find_spec  # noqa: E402


def tell(**facts: object) -> None:
    sys.stdout.write("\nimgbuild-doctor " + json.dumps(facts) + "\n")
    sys.stdout.flush()


def main() -> None:
    tell(version="{}.{}.{}".format(*sys.version_info), prefix=sys.prefix, path=sys.path)
    spec = find_spec("torch")
    if spec is None or not spec.origin or not spec.origin.endswith("__init__.py"):
        return
    folder = spec.origin[: -len("__init__.py")]
    tell(torch_folder=folder)
    stated = runpy.run_path(folder + "version.py")
    tell(torch=stated["__version__"], torch_cuda=stated.get("cuda"))
    torch = importlib.import_module("torch")
    available = torch.cuda.is_available()
    tell(gpu_available=available, archs=getattr(torch.cuda, "get_arch_list", list)() if available else [])


if __name__ == "__main__":
    main()
