import json
import tracemalloc
from functools import partial

import pytest

from entitykit_ref import identity
from entitykit_ref.identity import AvatarChoice, VoiceChoice

CHOICE = {
    "avatar": AvatarChoice("watch-vortex", "#3a7bd5", "chosen"),
    "voice": VoiceChoice("abstractvoice", "qwen3-tts", "fr-male-rene", "chosen"),
    "set_by": "user:laurent",
    "cause": "chosen",
    "provenance": "gateway:put-identity",
}
ROWS = 100_000
READERS = {
    "write_identity": lambda home, rows: identity.write_identity(home, **CHOICE),
    "identity_change_cue": lambda home, rows: identity.identity_change_cue(home, since=None),
    "identity_at_rev-recent": lambda home, rows: identity.identity_at_rev(home, rows - 10),
    "identity_at_rev-oldest": lambda home, rows: identity.identity_at_rev(home, 1),
    "life_sleep_stats": lambda home, rows: identity.life_sleep_stats(home),
    "read_identity": lambda home, rows: identity.read_identity(home),
    "record_default_identity": lambda home, rows: identity.record_default_identity(
        home, entity_id="entity:castor", gateway_default_voice=None, provenance="boot"
    ),
}
PURE = {
    "default_identity": lambda text: identity.default_identity(text, None),
    "identity_ref": lambda text: identity.identity_ref(text, 3),
    "parse_identity_ref": lambda text: identity.parse_identity_ref(f"{text}#3"),
    "stamp_run_identity_ref": lambda text: identity.stamp_run_identity_ref({}, identity.identity_ref(text, 3)),
    "read_run_identity_ref": lambda text: identity.read_run_identity_ref(
        {"_runtime": {"identity_ref": {"of": text, "rev": 3}}}
    ),
    "identity_fingerprint": lambda text: identity.identity_fingerprint(
        dict.fromkeys(("slug", "entity_id", "home_id", "spark_hash"), text), book_head=None
    ),
    "compose_prelude": lambda text: identity.compose_prelude(
        opening="<p>", core={"header": text}, diary=list(text), standing=[], budget=len(text) // 2
    ),
    "visit_identity_since": lambda text: identity.visit_identity_since({"_visit": {}}, text),
}


@pytest.fixture(scope="module")
def home_of(tmp_path_factory):
    homes = {}

    def make(rows):
        if rows not in homes:
            home = homes[rows] = tmp_path_factory.mktemp("home")
            identity.write_identity(home, **CHOICE)
            row = json.loads((home / "state_history.jsonl").read_text())
            with (home / "state_history.jsonl").open("a") as biography:
                for rev in range(2, rows + 1):
                    row |= {"rev": rev, "from": row["to"], "to": {**row["to"], "rev": rev}}
                    biography.write(json.dumps(row) + "\n")
            (home / "identity.json").write_text(json.dumps(row["to"]))
        return homes[rows]

    return make


@pytest.mark.parametrize(
    ("name", "goal"), [("write_identity", 10), ("identity_change_cue", 100), ("identity_at_rev-recent", 100)]
)
def test_against_parsing_every_line(name, goal, home_of, against, figure):
    """The baseline is what upstream does on each call: `json.loads` every line into a list."""
    home = home_of(ROWS)
    biography = home / "state_history.jsonl"
    against(
        lambda: READERS[name](home, ROWS),
        lambda: [json.loads(line) for line in biography.read_text().splitlines()],
        goal,
    )
    tracemalloc.start()
    READERS[name](home, ROWS)
    figure(f"peak allocation {tracemalloc.get_traced_memory()[1] / 1e6:.2f} MB (goal under 50)")
    tracemalloc.stop()


@pytest.mark.parametrize("name", READERS)
def test_growth_with_the_biography(name, home_of, growth):
    growth(lambda rows: partial(READERS[name], home_of(rows), rows), ROWS // 10)


@pytest.mark.parametrize("name", PURE)
def test_growth_with_the_text(name, growth):
    growth(lambda length: lambda: PURE[name]("entity:" + "x" * length), 1000)
