"""The exceptions of the package. The compiled module raises them too."""


class InputError(ValueError):
    """Settings, values or files that cannot be used. Nothing has been changed."""

    __module__ = "lodestone"


class RunError(RuntimeError):
    """A run has failed, or cannot do what was asked of it any more."""

    __module__ = "lodestone"
