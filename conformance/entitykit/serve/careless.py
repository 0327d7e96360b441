"""A caller that goes on using what it passed in and got back, as the `careless` capability describes it."""

from copy import deepcopy
from typing import Any

from entitykit.serve.server import Method, Refusal


def carelessly(method: Method) -> Method:
    """The method, with the optional param `careless`."""

    def call(*, careless: bool = False, **params: Any) -> Any:
        if not careless:
            return method(**params)
        given = deepcopy(params)
        result = method(**params)
        answer = deepcopy(result)
        # An argument that is answered, as the stamped `vars` is, was meant to be changed.
        changed = [name for name, value in params.items() if value != given[name] and value is not result]
        _scribble([result, params])
        if changed:
            raise Refusal("argument_changed", f"the call changed its argument `{changed[0]}`", field=changed[0])
        return answer

    return call


def _scribble(value: Any) -> None:
    if isinstance(value, dict | list):
        items = [*(value.values() if isinstance(value, dict) else value)]
        value.clear()
        for item in items:
            _scribble(item)
        if isinstance(value, dict):
            value["scribbled"] = True
        elif not value:
            value.append("scribbled")
