"""Addresses here are only strings. Connections are tested against loopback, in test_fetch."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.corpus.crawler import web_address
from sparta.corpus.guard import Guard, is_public
from sparta.corpus.hosts import Refused, seconds_to_wait
from sparta.errors import InputError

NOT_PUBLIC = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.8 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::127.0.0.1
    ::ffff:127.0.0.1 ::ffff:a00:1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 localhost 127.1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_addresses_that_are_not_public(address):
    assert not is_public(address)
    assert not Guard().permits(address)


@pytest.mark.parametrize("address", ["11.0.0.1", "172.32.0.1", "2a00::1", "64:ff9b::b00:1"])
def test_public_addresses(address):
    assert Guard().permits(address)


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_changes_nothing(address):
    assert is_public(f"::ffff:{address}") == is_public(str(address))


def test_only_the_named_network_is_allowed():
    guard = Guard(["10.1.0.0/16"])
    assert guard.permits("10.1.2.3") and not guard.permits("10.2.0.1")
    with pytest.raises(InputError, match="--allow"):
        Guard(["intranet"])


@pytest.mark.parametrize(
    "link",
    [
        "file:///a.html",
        "ftp://127.0.0.1/",
        "/a",
        "http://",
        "http://[::1",
        "http://127.0.0.1:99999",
    ],
)
def test_only_web_addresses_pass(link):
    with pytest.raises(Refused, match="bad_url"):
        web_address(link)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("Thu, 01 Jan 1970 00:01:00 GMT", 50), ("soon", None), ("-1", None), (None, None)],
)
def test_retry_after(header, seconds):
    assert seconds_to_wait(header, now=10) == seconds


@given(st.sampled_from(["", "http://", "//", "https://a"]), st.text(":/[]@%.-\\ \0axn1é\ud800"))
def test_any_link_is_an_address_or_a_refusal(start, rest):
    try:
        site = web_address(start + rest, web_address("http://127.0.0.1/")).origin()
    except Refused as refusal:
        assert refusal.reason == "bad_url"
    else:
        assert str(site.with_path("/robots.txt")).startswith("http")
