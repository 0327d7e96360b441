"""Texts that careless code takes for one another, or changes. None has whitespace at an end."""

SPACES = "\t\n\v\f\r \x85\xa0\u1680" + "".join(map(chr, range(0x2000, 0x200B))) + "\u2028\u2029\u202f\u205f\u3000"
"""The whitespace of `spec/terms.md`, less U+001C to U+001F."""

_NOT_SPACES = "\0\x08\x1b\x7f\xad\u180e\u200b\u2060\ufeff"
_STEM = "x" * 300

LOOKALIKES = [
    *("caf\xe9", "cafe\u0301", "cafe", "\ufb01n", "fin", "\uff46in", "\ud55c", "\u1112\u1161\u11ab"),
    *(f"a{space}z" for space in (*SPACES, "\r\n", "\n\n", "  ", " \n", "\\n", "\\u2028", "")),
    *(text for mark in _NOT_SPACES for text in (f"{mark}az", f"az{mark}")),
    *("<a&z>", "&lt;a&amp;z&gt;", "\\u003ca\\u0026z\\u003e", "a%20z", "a+z", "a%z", "a%sz", "$&", "{0}", "${az}"),
    *(
        "a/z",
        "a//z",
        "a/z/",
        "a\\z",
        "a:z",
        "a_z",
        "a-z",
        "a.z",
        "a,z",
        "a, z",
        "a: z",
        "a*",
        "a#z",
        "a|z",
        "az:latest",
    ),
    *('"az"', "'az'", "\x1b[31maz", "az\ufffd", "\U0001f600", "\U0001f601", "\uff5e"),
    *("0", "1", "01", "1.0", "1e0", "\u0661", "9007199254740992", "9007199254740993", "null", "None", "undefined"),
    *("2026-01-02T03:04:05Z", "2026-01-02T03:04:05.000+00:00", "__proto__", "constructor"),
    *(f"{_STEM}1", f"{_STEM}2", f"1{_STEM}"),
]
CASE_LOOKALIKES = ["AZ", "Az", "stra\xdfe", "strasse", "\u0130", "i", "\u0131", "\u212a", "k"]
