"""A caller that goes on using what it passed in and got back, so that code which kept a part gives itself away."""

import json
from copy import deepcopy
from typing import Any

from entitykit.serve.server import Method, Refusal


def carelessly(method: Method) -> Method:
    """The method, with the optional param of the `careless` capability."""

    def call(*, careless: bool = False, **params: Any) -> Any:
        if not careless:
            return method(**params)
        given = deepcopy(params)
        result = method(**params)
        answer = deepcopy(result)
        # An argument that is answered, as the stamped `vars` is, was meant to be changed.
        changed = [name for name, value in params.items() if value != given[name] and value is not result]
        scribble([result, params])
        if changed:
            raise Refusal("argument_changed", f"the call changed its argument `{changed[0]}`", field=changed[0])
        return answer

    return call


def call_and_scribble(method: Method, /, **params: Any) -> Any:
    """What the method answered, before its caller changed both the params and the answer."""
    answer = method(**params)
    kept = snapshot(answer)
    scribble([params, answer])
    return kept


def snapshot(value: Any) -> Any:
    return json.loads(json.dumps(value))


def scribble(value: object) -> None:
    """Spoil every list and object in `value`, as its owner is free to do."""
    if isinstance(value, dict | list):
        items = [*(value.values() if isinstance(value, dict) else value)]
        value.clear()
        for item in items:
            scribble(item)
        if isinstance(value, dict):
            value["changed by its owner after the call"] = True
        elif not value:
            value.append("changed by its owner after the call")
