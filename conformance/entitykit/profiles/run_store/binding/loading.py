"""Finds the user's functions by name, and the model classes that their stores take."""

import importlib
import importlib.util
from operator import attrgetter

from entitykit.profiles.run_store.binding.models import Models
from entitykit.profiles.run_store.binding.objects import Factory
from entitykit.serve.ports import import_user_module
from entitykit.serve.server import Unavailable


def function_named(name: str, role: str = "factory") -> Factory:
    module_name, _, attribute = name.partition(":")
    if not module_name or not attribute:
        raise Unavailable(f"`{name}` is not MODULE:{role.upper()}, such as my_package.stores:open_store")
    module = import_user_module(module_name)
    try:
        function: Factory = attrgetter(attribute)(module)
    except AttributeError:
        raise Unavailable(f"no such {role}: module {module_name} has no `{attribute}`") from None
    if not callable(function):
        raise Unavailable(f"{name} is a {type(function).__name__}, and cannot be called")
    return function


def installed_models() -> Models:
    """Upstream's own classes, wherever it is installed."""
    if importlib.util.find_spec("abstractruntime"):
        return Models(import_user_module("abstractruntime.core.models"))
    return Models(importlib.import_module("entitykit_ref.run_store"))
