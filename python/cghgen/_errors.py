"""The exceptions and the warning, which carry the C library's messages."""


class Error(Exception):
    """A job failed. This is also the base of the package's other exceptions."""


class InvalidError(Error, ValueError):
    """An argument, a scene or an input file is bad."""


class NoRoomError(Error, MemoryError):
    """The job does not fit the memory or the disk."""


class HologramWarning(UserWarning):
    """The job can be done, but its result may not be what you meant."""
