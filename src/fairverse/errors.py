"""The failures that Fairverse explains to its user, in one line and with no traceback."""


class FairverseError(Exception):
    """`code` is the gRPC status name; each transport maps it to its own kind of status."""

    code = "FAILED_PRECONDITION"
    retry_after = 1
    """Seconds, for a failure that may pass."""


class InvalidArgument(FairverseError):
    code = "INVALID_ARGUMENT"


class BundleError(FairverseError):
    """A bundle is missing, damaged, or does not belong with the rest of a deployment."""


class Overloaded(FairverseError):
    code = "RESOURCE_EXHAUSTED"


class RateLimited(Overloaded):
    """The caller's key has used its share. The service itself may be idle."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.retry_after = seconds


class Unauthenticated(FairverseError):
    code = "UNAUTHENTICATED"


class Unavailable(FairverseError):
    code = "UNAVAILABLE"


class DeadlineExceeded(FairverseError):
    code = "DEADLINE_EXCEEDED"


def from_code(code: str, message: str) -> FairverseError:
    """The error that a remote service raised, given its gRPC status name."""
    kinds = (InvalidArgument, Overloaded, Unauthenticated, Unavailable, DeadlineExceeded)
    error = next((kind for kind in kinds if kind.code == code), FairverseError)(message)
    error.code = code
    return error
