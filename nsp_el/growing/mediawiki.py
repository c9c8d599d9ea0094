"""A MediaWiki Action API, asked as Wikimedia wants: one request at a time, paced, and patient under load."""

import email.utils
import logging
import re
import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any, Self
from urllib.parse import quote, urlencode

import httpx

from nsp_el.errors import InputError, NspElError
from nsp_el.growing.services import RATE, UNRECOGNISED_RATE

logger = logging.getLogger(__name__)

MAX_VALUES = 50  # titles or ids in one request, for a client without the bot right
_MAXLAG = 5
_WITHOUT_MAXLAG = 300  # seconds, once a site has said that only its query service lags
_PAUSES = (5, 10, 20, 40, 80, 160)  # seconds before each new try, unless Retry-After asks for more
_LONGEST_PAUSE = 900
_CONNECTION_TRIES = 3
_LONGEST_URL = 6000
_PASSING_ERRORS = (
    *("maxlag", "ratelimited", "readonly", "internal_api_error"),
    *("cirrussearch-too-busy", "cirrussearch-backend-error"),
)
_CONTACT = re.compile(r"[^@\s]+@[^@\s]+\.\w+|https?://\S+|\[\[[Uu]ser:.+\]\]")
# What Wikimedia's rate limiter takes for a contact (contact_info.lua in operations/puppet). An address needs
# a letter in the first label of its domain, so one at 163.com or 126.com does not count.
_RECOGNISED = re.compile(
    r"[\w.+-]@[\w-]*[A-Za-z][\w-]*\.[A-Za-z]{2}|https?://[\w/.%-]|\[\[[Uu]ser:[\w .()-]+\]\]", re.ASCII
)
_LONGEST_RECOGNISED = 512  # characters of a User-Agent
_RESUME = "What was fetched is kept: run the same command again to go on."


class FetchError(NspElError):
    """A service cannot be reached, refuses, or answers with something else than its API."""


class _Busy(Exception):
    def __init__(self, reason: str, retry_after: float = 0.0) -> None:
        self.reason, self.retry_after = reason, retry_after


class _QueryServiceLag(Exception):
    """Wikidata counts its SPARQL service's lag into `maxlag` to slow down edits. Reads add nothing to it."""


def check_url(url: str) -> None:
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[^?#\s]*)?", url):
        raise InputError(f"{url!r} is not an API's address, such as https://HOST/w/api.php.")


def user_agent(contact: str) -> str:
    """Wikimedia wants the operator's address here, not the program's, and limits requests by it."""
    if not _CONTACT.search(contact):
        raise InputError(
            "Wikimedia asks for a way to reach whoever runs a script. "
            "Pass your e-mail address or a page's URL as --contact."
        )
    written = quote(contact.strip(), safe=" @:/;?=&+%,[]")
    return f"nsp-el/{version('nsp-el')} ({written}) python-httpx/{httpx.__version__}"


def allowed_rate(contact: str) -> float:
    """The requests a minute that stay within Wikimedia's limit for this contact."""
    agent = user_agent(contact)
    return RATE if len(agent) <= _LONGEST_RECOGNISED and _RECOGNISED.search(agent) else UNRECOGNISED_RATE


class MediaWikiClient:
    """One pace serves every address, since Wikimedia counts requests across its sites."""

    def __init__(self, contact: str, rate: float | None) -> None:
        rate = allowed_rate(contact) if rate is None else rate
        if not rate > 0:
            raise InputError(f"rate must be a positive number of requests a minute, not {rate!r}.")
        headers = {"User-Agent": user_agent(contact)}
        try:
            self._http = httpx.Client(headers=headers, timeout=60)
        except (
            ImportError,
            ValueError,
            httpx.InvalidURL,
        ) as error:  # as for a SOCKS proxy, which needs an extra
            raise FetchError(f"Cannot use the proxy in HTTPS_PROXY or ALL_PROXY: {error}") from error
        self._gap, self._next_at = 60 / rate, 0.0
        self._maxlag_from: dict[str, float] = {}
        self.requests = 0

    def ask(self, url: str, **parameters: Any) -> dict[str, Any]:
        """One answer. A list is sent as the API's `a|b`."""
        fields = {
            key: "|".join(value) if isinstance(value, list | tuple) else value
            for key, value in {"format": "json", "formatversion": 2, **parameters}.items()
        }
        for tries, pause in enumerate((*_PAUSES, None), 1):
            try:
                return self._ask_politely(url, fields)
            except httpx.RequestError as error:
                busy = _Busy(str(error).rstrip(".") or type(error).__name__)
                if tries >= _CONNECTION_TRIES:
                    raise FetchError(
                        f"Cannot reach {url}: {busy.reason}. Set HTTPS_PROXY if you need a proxy, or give a "
                        f"mirror with --wikidata-url and --wikipedia-url. {_RESUME}"
                    ) from error
            except _Busy as error:
                busy = error
            if pause is None or busy.retry_after > _LONGEST_PAUSE:
                break
            wait = max(pause, busy.retry_after)
            logger.warning("%s: %s. Trying again in %.0f s.", url, busy.reason, wait)
            time.sleep(wait)
        asked = f", and asks for a pause of {busy.retry_after:,.0f} s" if busy.retry_after else ""
        raise FetchError(f"{url} stays busy ({busy.reason}){asked}. {_RESUME}")

    def query(self, url: str, titles: Sequence[str], **parameters: Any) -> Iterator[dict[str, Any]]:
        """The `query` part of every answer for any number of titles, continued to the end."""
        for at in range(0, len(titles), MAX_VALUES):
            sent: list[dict[str, Any]] = [{}]
            while True:
                some = list(titles[at : at + MAX_VALUES])
                answer = self.ask(url, action="query", titles=some, **parameters, **sent[-1])
                yield answer["query"]
                if "continue" not in answer:
                    break
                if answer["continue"] in sent:
                    raise FetchError(f"{url} gives the same page of results again and again. {_RESUME}")
                sent.append(answer["continue"])

    def _ask_politely(self, url: str, fields: dict[str, Any]) -> dict[str, Any]:
        if time.monotonic() >= self._maxlag_from.get(url, 0):
            try:
                return self._ask_once(url, {**fields, "maxlag": _MAXLAG})
            except _QueryServiceLag:
                self._maxlag_from[url] = time.monotonic() + _WITHOUT_MAXLAG
        return self._ask_once(url, fields)

    def _ask_once(self, url: str, fields: dict[str, Any]) -> dict[str, Any]:
        if (early := self._next_at - time.monotonic()) > 0:
            time.sleep(early)
        self._next_at = time.monotonic() + self._gap
        self.requests += 1
        if len(urlencode(fields)) < _LONGEST_URL:  # a GET can be cached, which spares the service
            response = self._http.get(url, params=fields)
        else:
            response = self._http.post(url, data=fields)
        status = f"HTTP {response.status_code} {response.reason_phrase}"
        if response.status_code in (408, 429, 500, 502, 503, 504):
            raise _Busy(status, _retry_after(response))
        if response.has_redirect_location:  # not followed: the user agreed to send names to this address only
            moved = response.headers["Location"].partition("?")[0]
            raise FetchError(f"{url} has moved to {moved}. If you trust that address, pass it instead.")
        if response.status_code != 200:
            raise FetchError(f"{url} answered {status}. Check the address and --contact. {_RESUME}")
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise FetchError(f"{url} did not answer with JSON. An API's address ends in /w/api.php.")
        if isinstance(error := answer.get("error"), dict):
            reason = f"{error.get('code')}: {error.get('info')}".rstrip(".")
            if error.get("type") == "wikibase-queryservice" and "maxlag" in fields:
                raise _QueryServiceLag
            if reason.startswith(_PASSING_ERRORS):
                raise _Busy(reason, _retry_after(response))
            raise FetchError(f"{url} refused a request ({reason}). {_RESUME}")
        return answer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()


def _retry_after(response: httpx.Response) -> float:
    """The header holds seconds or a date."""
    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    date = email.utils.parsedate_tz(value)
    return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else 0.0
