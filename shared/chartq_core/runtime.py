"""What a process needs in order to run steps. Each part is made when it is first used."""

from functools import cached_property

from chartq_core.data.store import Store
from chartq_core.settings import Settings


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def store(self) -> Store:
        return Store(self.settings.storage)
