"""The look and voice that an entity has before anyone chooses one."""

import colorsys
import hashlib
from collections.abc import Mapping
from typing import Any

from entitykit_ref.identity.record import AvatarChoice, IdentityInvalid, VoiceChoice, voice_from_dict
from entitykit_ref.text import is_unicode, trim

DEFAULT_STYLE_POOL = (
    "watch-halo",
    "watch-vortex",
    "watch-nebula",
    "watch-rings",
    "watch-galaxy",
    "watch-lotus",
    "watch-crystal",
    "watch-aurora",
)
DEFAULT_SATURATION = 0.62
DEFAULT_LIGHTNESS = 0.52


def default_identity(
    entity_id: str, gateway_default_voice: Mapping[str, Any] | None
) -> tuple[AvatarChoice, VoiceChoice | None]:
    if not is_unicode(entity_id) or not entity_id or entity_id != trim(entity_id):
        raise IdentityInvalid("entity_id", "must be text, not empty, with no whitespace at either end")
    seed = hashlib.sha256(entity_id.encode()).digest()
    style = DEFAULT_STYLE_POOL[seed[0] % len(DEFAULT_STYLE_POOL)]
    hue = (seed[1] * 256 + seed[2]) % 360
    channels = colorsys.hls_to_rgb(hue / 360, DEFAULT_LIGHTNESS, DEFAULT_SATURATION)
    color = "#" + bytes(int(channel * 255 + 0.5) for channel in channels).hex()
    return AvatarChoice(style, color, "default"), _default_voice(gateway_default_voice)


def _default_voice(voice: Any) -> VoiceChoice | None:
    if voice is None:
        return None
    if not isinstance(voice, Mapping):
        raise IdentityInvalid("voice", "must be an object or null")
    if "source" in voice:
        raise IdentityInvalid("voice.source", "is not the gateway's to give")
    return voice_from_dict({**voice, "source": "default"})
