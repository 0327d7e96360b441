"""The `identity` profile. So far: the recorded default."""

import colorsys
import hashlib
import unicodedata

STYLES = ["halo", "vortex", "nebula", "rings", "galaxy", "lotus", "crystal", "aurora"]


class Refusal(Exception):
    """An error that the spec asks for: its stable code, and the field at fault where there is one."""

    def __init__(self, code, field=None):
        super().__init__(f"{code} {field or ''}")
        self.data = {"code": code, "field": field} if field else {"code": code}


def default_identity(entity_id, gateway_default_voice):
    # Python's whitespace is the spec's.
    if not entity_id or entity_id != entity_id.strip():
        raise Refusal("identity_invalid", "entity_id")
    seed = hashlib.sha256(entity_id.encode()).digest()
    hue = (256 * seed[1] + seed[2]) % 360
    color = "".join(f"{int(channel * 255 + 0.5):02x}" for channel in colorsys.hls_to_rgb(hue / 360, 0.52, 0.62))
    avatar = {"style": f"watch-{STYLES[seed[0] % 8]}", "color": f"#{color}", "source": "default"}
    if gateway_default_voice is None:
        return {"avatar": avatar, "voice": None}
    return {"avatar": avatar, "voice": {**checked_voice(gateway_default_voice), "source": "default"}}


def checked_voice(voice):
    """A voice without its `source`, with null optionals left out."""
    if not isinstance(voice, dict):
        raise Refusal("identity_invalid", "voice")
    speed, preset = voice.get("speed"), voice.get("quality_preset")
    valid = {key: is_short_text(voice.get(key), 128) for key in ("provider", "model", "voice")}
    valid["speed"] = speed is None or (type(speed) in (int, float) and 0 < speed <= 4)
    valid["quality_preset"] = preset is None or is_short_text(preset, 32)
    for key in [*voice, *valid]:
        if not valid.get(key):
            raise Refusal("identity_invalid", f"voice.{key}")
    return {key: value for key, value in voice.items() if value is not None}


def is_short_text(text, limit):
    return isinstance(text, str) and 1 <= len(text) <= limit and text == text.strip(" ") and all(map(printable, text))


def printable(character):
    code = ord(character)
    if 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE:
        return False
    return character == " " or unicodedata.category(character) not in ("Cc", "Cf", "Cs", "Co", "Zl", "Zp", "Zs")
