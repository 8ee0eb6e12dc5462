"""Credentials from a folder laid out as a Kubernetes TLS secret: tls.crt, tls.key and ca.crt."""

import ssl
from pathlib import Path

import grpc

from fairverse.errors import InvalidArgument

CERTIFICATE, KEY, AUTHORITY = "tls.crt", "tls.key", "ca.crt"


def _identity(folder: Path) -> tuple[bytes, bytes]:
    key, certificate = (folder / KEY).read_bytes(), (folder / CERTIFICATE).read_bytes()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
            folder / CERTIFICATE, folder / KEY, ""
        )
    except ssl.SSLError as error:
        raise InvalidArgument(
            f"{folder}: {CERTIFICATE} and {KEY} are not a PEM certificate and its key"
        ) from error
    return key, certificate


def serving(folder: Path, *, mutual: bool) -> grpc.ServerCredentials:
    authority = (folder / AUTHORITY).read_bytes() if mutual else None
    return grpc.ssl_server_credentials([_identity(folder)], authority, require_client_auth=mutual)


def calling(folder: Path) -> grpc.ChannelCredentials:
    return grpc.ssl_channel_credentials((folder / AUTHORITY).read_bytes(), *_identity(folder))
