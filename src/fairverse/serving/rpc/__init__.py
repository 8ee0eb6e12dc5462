"""gRPC plumbing: the calls, their wire format, the server and the channel."""
