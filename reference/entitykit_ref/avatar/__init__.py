"""The `avatar` profile: a tool with which an agent spawns another, persistent agent beside itself."""

from entitykit_ref.avatar.policy import is_valid_name, mission_problem
from entitykit_ref.avatar.spawn import Admission, Host
from entitykit_ref.avatar.tool import handle

__all__ = ["Admission", "Host", "handle", "is_valid_name", "mission_problem"]
