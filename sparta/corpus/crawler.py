"""Polite, bounded downloads of strangers' URLs."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

import aiohttp
from protego import Protego
from yarl import URL

from sparta.corpus.guard import REFUSAL, Guard
from sparta.corpus.hosts import Host, Refused, seconds_to_wait

_MOST_REDIRECTS = 10
_REDIRECTS = (301, 302, 303, 307, 308)
_WORTH_RETRYING = (429, 500, 502, 503, 504)
_PAGE_TYPES = ("text/html", "application/xhtml+xml")
# RFC 9309: read at least 500 KiB of a robots.txt, and trust it for a day at most.
_ROBOTS_BYTES, _ROBOTS_SECONDS = 512_000, 86_400
_ROBOTS_FAILURE_SECONDS = 600
_ROBOTS_KEPT = 10_000


@dataclass(frozen=True)
class Limits:
    concurrency: int
    delay: float
    timeout: float
    max_bytes: int
    max_wait: float
    retries: int
    user_agent: str


@dataclass(frozen=True)
class Reply:
    url: URL
    status: int
    location: str | None = None
    body: bytes = b""
    charset: str | None = None


def web_address(link: str, base: URL | None = None) -> URL:
    try:
        url = URL(link.strip()) if base is None else base.join(URL(link.strip()))
        is_web = url.scheme in ("http", "https") and url.host and url.port
    except ValueError as fault:
        raise Refused("bad_url", str(fault)) from None
    if not is_web:
        raise Refused("bad_url", f"{link} is not an http or https address")
    return url.with_fragment(None)


class Crawler:
    """Make it inside a running event loop, and `close` it."""

    def __init__(self, limits: Limits, guard: Guard) -> None:
        self._limits = limits
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=3, socket_factory=guard.open_socket
            ),
            timeout=aiohttp.ClientTimeout(total=limits.timeout),
            headers={"User-Agent": limits.user_agent},
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=65_536,  # News sites' security policies pass the default of 8 kB.
            trust_env=False,  # A proxy would connect for us, out of the guard's sight.
        )
        slots = asyncio.Semaphore(limits.concurrency)
        self._hosts: dict[str, Host] = defaultdict(
            partial(Host, limits.delay, limits.max_wait, slots)
        )
        self._robots: dict[URL, tuple[float, asyncio.Task[Protego | Refused]]] = {}

    async def close(self) -> None:
        await self._session.close()

    @asynccontextmanager
    async def page(self, link: str) -> AsyncIterator[Reply]:
        """The HTML at `link`. It keeps its slot in the block, which bounds the pages in memory."""
        url = web_address(link)
        for _ in range(_MOST_REDIRECTS + 1):
            await self._ask_robots(url)
            async with self._get(url, is_robots=False) as reply:
                if reply.location is None:
                    if reply.status != 200:
                        raise Refused(f"http_{reply.status}")
                    yield reply
                    return
            url = web_address(reply.location, url)
        raise Refused("too_many_redirects")

    def _host(self, url: URL) -> Host:
        return self._hosts[(url.host or "").rstrip(".").removeprefix("www.")]

    async def _ask_robots(self, url: URL) -> None:
        site, agent = url.origin(), self._limits.user_agent.partition("/")[0]
        read_at, reading = self._robots.pop(site, (0.0, None))
        if reading is None or self._is_stale(read_at, reading):
            read_at, reading = time.monotonic(), asyncio.create_task(self._read_robots(site))
        self._robots[site] = read_at, reading
        if len(self._robots) > _ROBOTS_KEPT:
            del self._robots[next(iter(self._robots))]
        rules = await reading
        if isinstance(rules, Refused):
            raise Refused(rules.reason, rules.detail)
        if not rules.can_fetch(str(url), agent):
            raise Refused("robots_disallowed")
        delay, host = rules.crawl_delay(agent) or 0, self._host(url)
        if delay > max(self._limits.max_wait, self._limits.delay):
            raise Refused("retry_later", f"robots.txt asks for {delay:.0f} s between requests")
        host.delay = max(host.delay, delay)

    @staticmethod
    def _is_stale(read_at: float, reading: asyncio.Task[Protego | Refused]) -> bool:
        failed = reading.done() and isinstance(reading.result(), Refused)
        return time.monotonic() - read_at > (_ROBOTS_FAILURE_SECONDS if failed else _ROBOTS_SECONDS)

    async def _read_robots(self, site: URL) -> Protego | Refused:
        """A site's rules. With no such file all is allowed; with no answer, nothing is."""
        url = site.with_path("/robots.txt")
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                async with self._get(url, is_robots=True) as reply:
                    if reply.status == 429 or reply.status >= 500:
                        return Refused("robots_unavailable", f"HTTP {reply.status}")
                if reply.location is None:
                    break
                url = web_address(reply.location, url)
        except Refused as refusal:
            return Refused(refusal.reason, f"robots.txt: {refusal.detail}")
        return Protego.parse(reply.body.decode("utf-8-sig", errors="replace"))

    @asynccontextmanager
    async def _get(self, url: URL, is_robots: bool) -> AsyncIterator[Reply]:
        host = self._host(url)
        for attempt in range(self._limits.retries + 1):
            is_last = attempt == self._limits.retries
            async with host.turn():
                try:
                    reply = await self._request(url, is_robots)
                except Refused as refusal:
                    if is_last or refusal.reason != "connection_failed":
                        raise
                else:
                    if is_last or reply.status not in _WORTH_RETRYING:
                        yield reply
                        return
            host.pause(min(self._limits.delay * 2 ** (attempt + 1), self._limits.max_wait))

    async def _request(self, url: URL, is_robots: bool) -> Reply:
        try:
            async with self._session.get(url, allow_redirects=False) as response:
                status, headers = response.status, response.headers
                wait = seconds_to_wait(headers.get("Retry-After"), time.time())
                if wait and (status in _WORTH_RETRYING or status in _REDIRECTS):
                    self._host(url).pause(wait)
                if status != 200:
                    return Reply(
                        url, status, headers.get("Location") if status in _REDIRECTS else None
                    )
                body = await (_robots_body(response) if is_robots else self._page_body(response))
                return Reply(url, status, None, body, response.charset)
        except TimeoutError:
            raise Refused("timeout", f"not done in {self._limits.timeout:g} s") from None
        except ValueError as fault:
            is_tls = isinstance(fault, aiohttp.ClientSSLError)
            raise Refused("bad_certificate" if is_tls else "bad_url", str(fault)) from None
        except (aiohttp.ClientError, OSError) as fault:
            cause = str(getattr(fault, "os_error", fault))
            raise Refused(
                "not_public" if REFUSAL in cause else "connection_failed", cause
            ) from None

    async def _page_body(self, response: aiohttp.ClientResponse) -> bytes:
        if "Content-Type" in response.headers and response.content_type not in _PAGE_TYPES:
            raise Refused("not_html", response.content_type)
        most = self._limits.max_bytes
        if (response.content_length or 0) > most or len(body := await _read(response, most)) > most:
            raise Refused("too_large", f"over {most} bytes")
        return body


async def _robots_body(response: aiohttp.ClientResponse) -> bytes:
    body = await _read(response, _ROBOTS_BYTES)
    return body if len(body) <= _ROBOTS_BYTES else body.rpartition(b"\n")[0]


async def _read(response: aiohttp.ClientResponse, most: int) -> bytes:
    """The body as decompressed, up to the first chunk that takes it past `most` bytes."""
    body = bytearray()
    while len(body) <= most and (chunk := await response.content.read(65_536)):
        body += chunk
    return bytes(body)
