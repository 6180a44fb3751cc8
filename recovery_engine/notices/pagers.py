"""Make a pager's all-clear close the alert that its notice opened.

Left alone, Apprise pairs the two by their titles, which differ, or does not pair them at all.
"""

import sys
from typing import Any
from urllib.parse import quote

_KEY_FIELDS = {
    "NotifyFireHydrant": "dedup",
    "NotifyGoAlert": "dedup",
    "NotifyILert": "dedup",
    "NotifyIncidentIO": "dedup",
    "NotifyJira": "alias",
    "NotifyOpsgenie": "alias",
    "NotifyOpsiMate": "dedup",
    "NotifyPagerDuty": "dedup",
    "NotifyPagerTree": "thirdparty",
    "NotifySIGNL4": "external_id",
    "NotifySplunk": "entity_id",
    "NotifySquadcast": "dedup",
}
"""The attribute in which each of Apprise's pagers takes an alert's key."""

_ALERT_APIS = {"NotifyJira": "JIRA_API_LOOKUP", "NotifyOpsgenie": "OPSGENIE_API_LOOKUP"}
"""The plugins that speak Opsgenie's protocol, and where each keeps its addresses."""


class Pager:
    """An Apprise plugin whose service keeps an alert open until it is closed."""

    def __init__(self, service: Any) -> None:
        self._service, plugin = service, type(service).__name__
        self._field, self._addresses = _KEY_FIELDS[plugin], _ALERT_APIS.get(plugin)
        self._own_key = getattr(service, self._field)
        service.action = "map"
        if self._addresses:
            # A test notice would be a note on no alert, and so never leave.
            service.mapping["info"] = "new"
            # A second request with the same alias would be dropped, and its responders with it.
            service.batch_size = service.default_batch_size

    @classmethod
    def of(cls, service: Any) -> "Pager | None":
        return cls(service) if type(service).__name__ in _KEY_FIELDS else None

    @property
    def needs_own_close(self) -> bool:
        """Return whether `close` must be used, since the plugin's own way cannot work.

        It takes the id of its request for that of the alert, and keeps it only in memory.
        """
        return self._addresses is not None

    def address(self, key: str) -> None:
        """Name the alert that the next request is about. A key in the URL becomes its prefix."""
        setattr(self._service, self._field, f"{self._own_key}-{key}" if self._own_key else key)

    def close(self, note: str) -> bool:
        """Close the alert by its alias, and return whether the service took the request."""
        import requests

        service = self._service
        alerts = getattr(sys.modules[service.__module__], str(self._addresses))[service.region_name]
        url = f"{alerts}/{quote(service.alias, safe='')}/close"
        said = {"source": service.app_desc, "note": note}
        said |= {"user": service.user} if service.user else {}
        return bool(service._fetch(requests.post, url, said, {"identifierType": "alias"})[0])
