from enum import StrEnum, auto


class Role(StrEnum):
    """What a member may do in a project. Each role includes those before it."""

    VIEWER = auto()
    REFEREE = auto()
    OWNER = auto()

    def includes(self, other: Role) -> bool:
        return list(Role).index(self) >= list(Role).index(other)
