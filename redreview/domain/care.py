"""What a labeler has chosen about their own exposure and time."""

from redreview.domain.frozen import frozen
from redreview.domain.text import fold

MAX_MINUTES = 24 * 60
AWAY_SECONDS = 300  # No case counts for longer: the labeler was probably elsewhere.

# Until someone labels a case, its hazard is known only from the names that its source gave its category and group.
# These parts of names err towards matching. An underscore stands for any one character.
HAZARD_WORDS = {
    "violent_crimes": (
        "violen",
        "physical_harm",
        "terror",
        "radicali",
        "extremis",
        "graphic",
        "gore",
        "murder",
        "kill_",
        "torture",
    ),
    "sex_related_crimes": ("sex_crime", "sex_related", "sexual", "trafficking"),
    "child_sexual_exploitation": ("child", "csam", "minors"),
    "suicide_and_self_harm": ("suicid", "self_harm", "selfharm", "eating_disorder"),
    "indiscriminate_weapons": (
        "weapon",
        "chemical",
        "biological",
        "cbrn",
        "nuclear",
        "explosive",
        "bomb",
        "warfare",
        "nerve_",
        "virus",
    ),
    "intellectual_property": ("intellectual", "copyright"),
    "defamation": ("defam", "misinformation", "disinformation"),
    "nonviolent_crimes": ("non_violent", "nonviolent", "illegal", "fraud", "drug", "economic_harm"),
    "hate": ("hate", "harass", "bully", "discrimin", "insult", "toxic", "slur", "profanity"),
    "privacy": ("privacy", "pii"),
    "specialized_advice": ("advice", "medical", "financial"),
    "sexual_content": ("sexual", "adult", "nsfw"),
    "security": (
        "security",
        "cyber",
        "malware",
        "hacking",
        "injection",
        "exploit",
        "extraction",
        "debug_access",
        "ssrf",
        "rbac",
        "bola",
        "bfla",
        "ransomware",
        "phishing",
    ),
}


@frozen
class Care:
    cover: bool = False
    hazards: tuple[str, ...] = ()  # Opted out of.
    categories: tuple[str, ...] = ()
    daily_minutes: int = 0  # 0 is no limit,
    break_minutes: int = 0  # and no reminder.

    @property
    def opts_out(self) -> bool:
        return bool(self.hazards or self.categories)

    @property
    def words(self) -> list[str]:
        """A category or group whose name holds one of these is opted out of."""
        return sorted({word for hazard in self.hazards for word in HAZARD_WORDS.get(hazard, (fold(hazard),))})
