"""The `avatar` profile: a tool with which an agent spawns another, persistent agent beside itself."""

from entitykit_ref.avatar.host import Admission, Host
from entitykit_ref.avatar.tool import handle
from entitykit_ref.avatar.validation import is_valid_name, mission_problem

__all__ = ["Admission", "Host", "handle", "is_valid_name", "mission_problem"]
