"""The profiles. The runner's code for each is in its folder here, and the core reaches it only through `PROFILES`."""

from entitykit.profiles.avatar import Avatar
from entitykit.profiles.blocks import Blocks
from entitykit.profiles.description import Profile
from entitykit.profiles.identity import Identity
from entitykit.profiles.identity_write import IdentityWrite
from entitykit.profiles.residency import Residency
from entitykit.profiles.run_store import RunStore
from entitykit.profiles.tool_failure import ToolFailure
from entitykit.profiles.track_record import TrackRecord

PROFILES: dict[str, Profile] = {
    profile.name: profile
    for profile in (
        Identity(),
        IdentityWrite(),
        RunStore(),
        TrackRecord(),
        Residency(),
        ToolFailure(),
        Avatar(),
        Blocks(),
    )
}
