"""The `careless` capability: a caller that goes on using what it passed in and got back."""

from copy import deepcopy
from functools import partial

from protocol import Refusal


def carelessly(methods):
    return {name: partial(_call, method) for name, method in methods.items()}


def _call(method, params):
    if not params.get("careless"):
        return method(params)
    given = deepcopy(params)
    result = method(params)
    answer = deepcopy(result)
    # An argument that is answered, as the stamped `vars` is, was meant to be changed.
    changed = any(params.get(name) is not result and params.get(name) != value for name, value in given.items())
    _scribble([result, params])
    if changed:
        raise Refusal("argument_changed")
    return answer


def _scribble(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            _scribble(value[key])
            value[key] = "scribbled"
    if isinstance(value, list):
        value.append("scribbled")
