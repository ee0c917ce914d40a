"""The two ways a command can stop. Each carries a one-line message for the user."""


class UsageError(Exception):
    """The call, the input or the credentials must change. Exit status 2."""


class Outage(Exception):
    """An engine or the store is unavailable. Never a row's result; the run can resume. Exit status 1."""
