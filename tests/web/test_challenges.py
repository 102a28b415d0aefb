import urllib.request

import httpx

UPDATE = b"INSERT DATA { <urn:x:a> rdfs:label 'a' }"
HEADERS = {"Content-Type": "application/sparql-update"}


def test_a_client_that_waits_for_a_basic_challenge_gets_one(demo, serve):
    served = serve(demo.folder)
    url = f"{served.url.rstrip('/')}/sparql"
    passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    passwords.add_password(None, url, "any", served.token)
    opener = urllib.request.build_opener(urllib.request.HTTPBasicAuthHandler(passwords))
    assert opener.open(urllib.request.Request(url, UPDATE, HEADERS)).status == 204
    offered = httpx.post(url, content=UPDATE, headers=HEADERS, timeout=60).headers[
        "WWW-Authenticate"
    ]
    assert "Basic" in offered and "Bearer" in offered
    browser = httpx.post(
        url, content=UPDATE, headers=HEADERS | {"Sec-Fetch-Site": "same-origin"}, timeout=60
    )
    assert browser.headers["WWW-Authenticate"] == 'Bearer realm="dileo"'
