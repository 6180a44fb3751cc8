"""Observe mail that is handed to an SMTP server."""

from typing import Any

from recovery_engine.core.signals import is_a
from recovery_engine.observe.reporting import report
from recovery_engine.observe.wrapping import Observing, Wrappers, around

_FIRST_ERROR_CODE = 400


def _data(client: Any, *args: Any, **kwargs: Any) -> Observing:
    host = getattr(client, "hostname", None) or getattr(client, "_host", None)
    made = report(f"mail through {host or 'SMTP'}")
    reply, error = yield
    if error is not None:
        made.failed(refused=is_a(error, "SMTPDataError"))
    elif reply[0] >= _FIRST_ERROR_CODE:  # smtplib returns the server's refusal.
        made.failed(refused=True)
    else:
        made.done("accepted")


WRAPPERS: Wrappers = {
    "smtplib": {"SMTP.data": around(_data)},
    "aiosmtplib": {"SMTP.data": around(_data)},
}
