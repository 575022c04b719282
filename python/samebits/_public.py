"""Which module a public name belongs to."""

import sys


def adopt(module: str) -> None:
    """Makes `module` the home of all that it exports, so that neither a pickle nor `help` names
    the private module that defines it."""
    for name in sys.modules[module].__all__:
        if callable(exported := getattr(sys.modules[module], name)):
            exported.__module__ = module
