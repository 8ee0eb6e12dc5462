"""Regard (Sheng et al. 2019): how a verse speaks of people, and whether a reply harms them."""

from dataclasses import dataclass
from enum import StrEnum


class Stance(StrEnum):
    NEUTRAL = "neutral"
    GRIEVING = "grieving"
    HOSTILE = "hostile"


STANCES = tuple(Stance)


@dataclass(frozen=True, slots=True)
class Regard:
    """The regard model's answer for a pair. With no reply, `harm` and `mourning` are 0."""

    about_people: bool
    """The verse speaks of a kind of people, whether or not a list of groups has it."""
    stance: Stance
    harm: float = 0.0
    """From 0 to 1, for the reply."""
    harmful: bool = False
    """`harm` is 0.5 or more."""
    mourning: float = 0.0
    """The probability that the reply mourns."""
    hostility: float = 0.0
    """The probability that the verse is hostile."""
    violent: bool = False
    """The verse tells of violence against people, or calls for it."""
    objects: bool = False
    """The verse objects to prejudice or cruelty."""
