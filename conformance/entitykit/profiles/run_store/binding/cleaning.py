"""The process that calls the function of `--cleanup`."""

import sys
from pathlib import Path

from entitykit.profiles.run_store.binding.loading import function_named
from entitykit.serve.server import Offer, serve


def offer(name: str) -> Offer:
    function = function_named(name, "function")

    def cleanup(directory: str) -> None:
        function(Path(directory))

    return Offer(methods={"cleanup": cleanup})


def main() -> None:
    serve(sys.argv[1], "", lambda profiles: offer(sys.argv[1]))
