"""Choose the channels that notices go to, and the inbox that they link to."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from weakref import WeakKeyDictionary

from recovery_engine.config import Config, checked_inbox_url
from recovery_engine.core.services import Services
from recovery_engine.notices.channel import Channel
from recovery_engine.protocol.checks import several

_configs: WeakKeyDictionary[Services, Config] = WeakKeyDictionary()
"""The file that each engine was made from. A command reaches an engine only through its graph."""


@dataclass(frozen=True, slots=True)
class Audience:
    channels: tuple[Channel, ...]
    inbox_url: str | None


def configure(services: Services, config: Config) -> None:
    """Keep an engine's file for its workers. A process that only runs agents needs no Apprise."""
    if find_spec("apprise") is not None:
        audience(None, None, config)
    _configs[services] = config


def config_of(services: Services) -> Config:
    return _configs.get(services) or Config()


def audience(
    notify: str | Iterable[str] | None, inbox_url: str | None, *files: Config, name: str = "notify"
) -> Audience:
    """Return the channels given, or else those of the first file with any. Refuse a bad URL."""
    urls = () if notify is None else several(notify)
    if wrong := [url for url in urls if not isinstance(url, str)]:
        raise TypeError(f"notify must hold Apprise URLs as text, not {type(wrong[0]).__name__}.")
    if not urls and (file := next((each for each in files if each.notify), None)):
        urls, name = file.notify, f"{file.path}: notify"
    places = {url.strip(): f"{name}[{number}]" for number, url in enumerate(urls, 1)}
    link = inbox_address(inbox_url, *files)
    return Audience(tuple(Channel(url, place) for url, place in places.items()), link)


def inbox_address(given: str | None, *files: Config) -> str | None:
    """Return the address that notices link to: the one given, or else that of the first file."""
    return checked_inbox_url(given) or next((f.inbox_url for f in files if f.inbox_url), None)
