"""The errors that people see as one message, with no traceback."""


class Mark1Error(Exception):
    """Something outside the program went wrong. The message says what, where and what to do."""


class InputError(Mark1Error, ValueError):
    """A file, a setting or an argument cannot be used as it is."""


class UnknownLabel(InputError):
    """A table leaves a doubt about its column of labels. Any of the `choices` could be it."""

    def __init__(self, fault: str, choices: list[str]) -> None:
        super().__init__(f"{fault} Name one with --label: {', '.join(choices)}.")
        self.fault, self.choices = fault, choices

    def __reduce__(self) -> tuple[object, ...]:
        return UnknownLabel, (self.fault, self.choices)
