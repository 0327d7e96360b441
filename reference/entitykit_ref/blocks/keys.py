"""The blocks that an agent has, and which of them wait for consent."""

TIERS = {"personality": 1, "reinforcement": 2, "anti_sycophant": 1, "self_improvement": 2, "presence": 1}
KEY_LIST = ", ".join(TIERS)


def needs_consent(block_key: str) -> bool:
    return TIERS[block_key] == 1
