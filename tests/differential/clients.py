"""Send a request with a real client and its retries. Each returns the last status, or raises."""

import urllib.request

import aiohttp
import curl_cffi
import httpx
import requests
from urllib3 import Retry

from tests.effects.kit import TLS

_RETRIED = (429, 503)


def send(action, method, url):
    if action.client == "requests":
        return _with_requests(action.sdk_retries, method, url)
    once = {"httpx": _with_httpx, "urllib": _with_urllib, "curl_cffi": _with_curl}[action.client]
    # As in most SDKs, the last error says nothing of those before it.
    for _ in range(action.sdk_retries):
        try:
            return once(method, url)
        except (httpx.HTTPError, OSError):
            continue
    return once(method, url)


async def asend(action, method, url):
    once = {
        "async httpx": _with_async_httpx,
        "aiohttp": _with_aiohttp,
        "async curl_cffi": _with_async_curl,
    }[action.client]
    for _ in range(action.sdk_retries):
        try:
            return await once(method, url)
        except (httpx.HTTPError, aiohttp.ClientError, OSError):
            continue
    return await once(method, url)


def _with_requests(retries, method, url):
    retry = Retry(retries, allowed_methods=None, status_forcelist=_RETRIED, raise_on_status=False)
    with requests.Session() as session:
        session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retry))
        response = session.request(method, url)
    response.raise_for_status()
    return response.status_code


def _with_httpx(method, url):
    with httpx.Client(follow_redirects=True, verify=TLS, trust_env=False, timeout=60) as client:
        return client.request(method, url).raise_for_status().status_code


def _with_urllib(method, url):
    opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=TLS))
    with opener.open(urllib.request.Request(url, method=method)) as response:
        return response.status


def _with_curl(method, url):
    response = curl_cffi.request(method, url)
    response.raise_for_status()
    return response.status_code


async def _with_async_curl(method, url):
    async with curl_cffi.AsyncSession() as session:
        response = await session.request(method, url)
    response.raise_for_status()
    return response.status_code


async def _with_async_httpx(method, url):
    client = httpx.AsyncClient(follow_redirects=True, verify=TLS, trust_env=False, timeout=60)
    async with client:
        return (await client.request(method, url)).raise_for_status().status_code


async def _with_aiohttp(method, url):
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        return (await session.request(method, url)).status
