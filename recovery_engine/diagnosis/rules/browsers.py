"""Rules on the network codes of Chromium and Firefox, such as `net::ERR_CERT_DATE_INVALID`.

There are hundreds, so they are read by the parts of their names. WebKit gives sentences instead,
which the phrases read.
"""

from recovery_engine.diagnosis.patterns import lazy

NETWORK_CODE = lazy(
    r"\b(?:net::ERR_\w+|ERR_\w+(?= \(-\d)|NS_(?:ERROR|BINDING)_(?!FAILURE|ILLEGAL|DOM_|NOT_)\w+"
    r"|(?:SEC|MOZILLA_PKIX)_ERROR_\w+|PR_\w+_ERROR\b|(?<=about:neterror\?e=)\w+"
    # OpenSSL uses this prefix too, for a connection that dropped.
    r"|SSL_ERROR_(?!SYSCALL|ZERO|WANT|EOF|SSL\b)\w+)"
)

# The first entry that is found in the code decides. For any other, a failed connection is a guess.
MEANINGS = {
    "TLS_FAILED": "CERT|^SEC_|PKIX|SSL_(?!BAD_RECORD)|NSS_?FAILURE|INSECURE|INADEQUATE",
    "DNS_FAILURE": "NAME_(NOT_RESOLVED|RESOLUTION)|UNKNOWN_(PROXY_)?HOST|DNS|HOST_RESOLVER",
    "TIMEOUT": "TIMED_OUT|TIMEOUT",
    "CONNECTION_REFUSED": "CONNECTION_REFUSED",
    "RATE_LIMIT_EXCEEDED": "THROTTL",
    "INCOMPLETE_RESPONSE": "INCOMPLETE|CHUNKED|TRUNCATED|PARTIAL|LENGTH_MISMATCH",
    "AUTHENTICATION_FAILED": "AUTH",
    "VALIDATION_FAILED": "INVALID_(URL|ARG)|URL_SCHEME|MALFORMED_?URI|UNKNOWN_?PROTOCOL|_INVALID$",
    "MISSING_PATH": "FILE_?NOT_?FOUND",
    "MISSING_PERMISSION": "ACCESS_DENIED",
    "OUT_OF_RESOURCES": "OUT_OF_MEMORY|NO_SPACE|INSUFFICIENT_RESOURCES",
    "PAYLOAD_TOO_LARGE": "TOO_(BIG|LONG)",
    "MISCONFIGURED": "REDIRECT|UNSAFE_PORT|PORT_ACCESS|PAC_|CONFIG|PROXIES|BY_(CLIENT|ADMIN)",
    "FORBIDDEN": "BLOCKED|NOT_PERMITTED|FORBIDDEN|VIOLATION",
    "NOT_IMPLEMENTED": "NOT_(IMPLEMENTED|SUPPORTED)",
    "CONNECTION_FAILED": "CONNECT|NET[^:]|OFFLINE|UNREACH|ABORT|HTTP2|QUIC|EMPTY|END_OF|RECORD",
}
