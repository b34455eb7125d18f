"""`sift proxy` is faithful and safe: the real script, between a plain HTTP client and a mock on loopback."""

import asyncio
import gzip
import http.client
import json
import socket
import ssl
import subprocess
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import aiohttp
import brotli
import psutil
import pytest
import zstandard
from bodies import Talk, log, outputs, shell_tool
from provider import PATHS, call, provider, proxy, request
from support import key_of, sift

from sift_cli import retrieve
from sift_cli.proxy import routes
from sift_cli.proxy.config import MOST_BODY_BYTES
from sift_cli.proxy.upstream import chunks_of
from sift_cli.proxy.workers import LARGE_BYTES

each_format = pytest.mark.parametrize("format", PATHS)
SECRET = "dummy-credential-7391"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    home = tmp_path_factory.mktemp("proxy")
    with provider() as upstream, proxy(upstream.url, home, "--allow-host", "gateway") as process:
        process.upstream, process.home, process.stash = upstream, home, home / ".sift" / "stash"
        yield process


@pytest.fixture
def served(shared):
    shared.upstream.received.clear()
    return shared


def body_of(format, output, tool="bash"):
    return Talk(format).turn(output).body | shell_tool(format, tool)


def test_a_request_changes_in_its_results_alone(served):
    text = json.dumps(body_of("anthropic", log(1)), indent=1).replace("100", "1.00e2", 1)
    headers = {"x-api-key": SECRET, "anthropic-beta": "a,b", "cookie": "c=1", "x-long": "y" * 20_000}
    hop = {"connection": "x-hop", "x-hop": "1", "proxy-authorization": "no"}
    call(served, "/v1/messages?beta=true&a=%2F+b", text.encode(), headers | hop)
    (got,) = served.upstream.received
    (view,) = outputs(got.body)
    assert retrieve(key_of(view), stash_dir=served.stash) == log(1)
    assert got.data.decode() == text.replace(json.dumps(log(1)), json.dumps(view, ensure_ascii=False))
    assert got.path == "/v1/messages?beta=true&a=%2F+b"
    own = {
        "host": served.upstream.url[7:],
        "content-length": str(len(got.data)),
        "accept-encoding": "identity",
    }
    assert got.headers == headers | own
    assert not any(SECRET.encode() in path.read_bytes() for path in served.home.rglob("*") if path.is_file())


@pytest.mark.parametrize("status", [200, 307, 429, 529])
def test_a_reply_comes_back_as_it_was_and_is_not_retried(served, status):
    data = gzip.compress(b'{"error": "in its own words"}')
    extra = [("Retry-After", "7"), ("Set-Cookie", "a=1"), ("Set-Cookie", "b=2"), ("Content-Encoding", "gzip")]
    extra.append(("Location", served.upstream.url + "/elsewhere"))
    served.upstream.script.put(lambda reply: reply.answer(status, data, *extra))
    reply = call(served, "/v1/messages", body_of("anthropic", "ok"))
    assert (reply.status, reply.data) == (status, data)
    assert reply.getheaders() == [
        ("Content-Type", "application/json"),
        ("Content-Length", str(len(data))),
        *extra,
    ]
    call(served, "/v1/models")
    assert [got.path for got in served.upstream.received] == ["/v1/messages", "/v1/models"]
    assert "cookie" not in served.upstream.received[1].headers


def test_a_slow_stream_arrives_chunk_by_chunk_while_a_large_result_is_shortened(served):
    go_on = threading.Semaphore(0)
    chunks = [b'event: ping\ndata: {"type": "ping"}\n\n', b"data: half an ev", b"ent \xff\n\n"]

    def slowly(reply):
        reply.start_stream()
        for chunk in [*chunks, b""]:
            go_on.acquire(timeout=60)
            reply.chunk(chunk)

    served.upstream.script.put(slowly)
    reply = request(served, "/v1/messages", body_of("anthropic", "ok")).getresponse()
    large = log(2, LARGE_BYTES // 40)
    other = request(served, "/v1/messages", body_of("anthropic", large))
    for chunk in chunks:
        go_on.release()
        assert reply.read(len(chunk)) == chunk
    go_on.release()
    assert reply.read() == b"" and other.getresponse().status == 200
    assert retrieve(key_of(outputs(served.upstream.received[1].body)[0]), stash_dir=served.stash) == large


@pytest.mark.parametrize("ending", [b"", b"no chunk\r\n"])
def test_a_broken_stream_is_not_passed_off_as_whole(served, ending):
    read = threading.Event()

    def breaking(reply):
        reply.start_stream()
        reply.chunk(b"data: 1\n\n")
        read.wait(60)
        reply.wfile.write(ending)
        reply.close_connection = True

    served.upstream.script.put(breaking)
    with closing(request(served, "/v1/messages", body_of("anthropic", "ok"))) as connection:
        reply = connection.getresponse()
        assert reply.readline() == b"data: 1\n"
        read.set()
        with pytest.raises(http.client.IncompleteRead):
            reply.read()


def test_a_slow_reader_gets_all_that_came_before_a_break(served):
    def breaking(reply):
        reply.start_stream()
        reply.chunk(b"data: 1\n\n")
        reply.close_connection = True

    async def read_late(chunks):
        async with aiohttp.request("GET", served.upstream.url) as reply:
            while not reply.content.exception():
                await asyncio.sleep(0.01)
            async for chunk in chunks_of(reply):
                chunks.append(chunk)

    served.upstream.script.put(breaking)
    with pytest.raises(aiohttp.ClientError):
        asyncio.run(read_late(chunks := []))
    assert chunks == [b"data: 1\n\n"]


@pytest.mark.parametrize("begun", [False, True])
def test_a_client_that_hangs_up_cancels_the_call(served, begun):
    arrived, cancelled = threading.Event(), threading.Event()

    def waiting(reply):
        if begun:
            reply.start_stream()
        arrived.set()
        if reply.sees_hang_up():
            cancelled.set()

    served.upstream.script.put(waiting)
    connection = request(served, "/v1/messages", body_of("anthropic", "ok"))
    assert arrived.wait(60)
    if begun:
        connection.getresponse()
    connection.close()
    assert cancelled.wait(60)


def test_other_paths_pass_through(served):
    data = json.dumps(body_of("anthropic", log(3))).encode()
    call(served, "/v1/messages/batches", data)
    call(served, "/v1/files", iter([data[:100], data[100:]]))
    assert call(served, "//other.example/a%2Fb?c", method="HEAD").getheader("content-length") == "2"
    assert [(got.method, got.data) for got in served.upstream.received] == [
        *[("POST", data)] * 2,
        ("HEAD", b""),
    ]
    served.upstream.script.put(lambda reply: setattr(reply, "close_connection", True))
    assert call(served, "/v1/models").status == 502 and len(served.upstream.received) == 4


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [
        ("gzip", gzip.compress),
        ("gzip", lambda data: gzip.compress(data[:50]) + gzip.compress(data[50:])),
        ("deflate", zlib.compress),
        ("zstd", zstandard.compress),
        ("br", brotli.compress),
    ],
)
def test_compressed_bodies(served, encoding, compress):
    small, large = (compress(json.dumps(body_of("responses", text)).encode()) for text in ("ok", log(4)))
    for data in (small, large):
        served.upstream.script.put(lambda reply: reply.answer(200, b"{}"))
        call(served, "/responses", data, {"content-encoding": encoding, "accept-encoding": "gzip, br, zstd"})
    same, shortened = served.upstream.received
    assert same.data == small and same.headers["content-encoding"] == encoding
    assert (
        "«stash:" in outputs(shortened.body)[0] and shortened.headers["accept-encoding"] == "gzip, br, zstd"
    )


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        (b"{", ""),
        (b"[1]", ""),
        (b'{"messages": 3}', ""),
        (b"[" * 100_000, ""),
        (b"no", "gzip"),
        (b"no", "br"),
    ],
    ids=range(6),
)
def test_a_body_that_cannot_be_read_goes_on_unchanged(served, data, encoding):
    served.upstream.script.put(lambda reply: reply.answer(400, b"{}"))
    reply = call(served, "/v1/messages", data, {"content-encoding": encoding} if encoding else {})
    assert reply.status == 400 and [got.data for got in served.upstream.received] == [data]


def test_a_body_past_the_limit_gets_413(served):
    bomb = zstandard.compress(bytes(MOST_BODY_BYTES + 1))
    assert call(served, "/v1/responses", bomb, {"content-encoding": "zstd"}).status == 413
    announced = call(served, "/v1/messages", b"{", {"content-length": str(MOST_BODY_BYTES + 1)})
    assert json.loads(announced.data)["error"]["type"] == "request_too_large"
    assert not served.upstream.received


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/v1/models", {"origin": "https://page.example"}, 403),
        ("/v1/models", {"origin": "null"}, 403),
        ("/v1/models", {"sec-fetch-site": "cross-site"}, 403),
        ("/v1/models", {"host": "rebound.example:8787"}, 403),
        ("/v1/models", {"host": "127.0.0.1.rebound.example"}, 403),
        ("/v1/%2e%2e/admin", {}, 400),
        ("UPSTREAM/v1/models", {}, 400),
        ("/v1/responses", {"connection": "upgrade", "upgrade": "websocket"}, 426),
        ("/v1/models", {"host": "localhost:1", "sec-fetch-mode": "cors"}, 200),
        ("/v1/models", {"host": "[::1]:1"}, 200),
        ("/v1/models", {"host": "Gateway:8787"}, 200),
    ],
)
def test_who_is_served(served, path, headers, status):
    assert call(served, path.replace("UPSTREAM", served.upstream.url), headers=headers).status == status
    assert bool(served.upstream.received) == (status == 200)


def test_it_listens_on_loopback_alone(served):
    listening = [each for each in psutil.Process(served.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("format", "path"),
    [
        ("anthropic", "/v1/messages/count_tokens"),
        ("responses", "/v1/responses/input_tokens"),
        ("gemini", "/v1beta/models/m:countTokens"),
    ],
)
def test_token_counting_sees_the_view_and_remembers_nothing(served, format, path):
    body = body_of(format, log(5 + len(path)))
    call(served, path, {})  # an earlier test's usage is recorded after its reply, and before this one's
    before = {file: file.stat().st_size for file in served.home.rglob("*")}
    call(served, path, {"generateContentRequest": body} if format == "gemini" else body)
    assert {file: file.stat().st_size for file in served.home.rglob("*")} == before
    call(served, PATHS[format], body)
    _, counted, sent = (got.body for got in served.upstream.received)
    assert counted.get("generateContentRequest", counted) == sent != body


@each_format
def test_an_agent_that_cannot_retrieve_loses_nothing(served, format):
    value = {f"setting_{n}": {"values": [n, n + 1]} for n in range(100)}
    talk = Talk(format).turn(log(6, 3000), "ci").turn(json.dumps(value, indent=4), "ci")
    call(served, PATHS[format], talk.body | shell_tool(format, "database"))
    whole, rewritten = outputs(served.upstream.received[0].body)
    assert whole == log(6, 3000) and rewritten.count("setting_") == 100 and "\n    " not in rewritten
    assert "«stash:" not in rewritten


def test_fifty_conversations_at_once_do_not_mix(served):
    def converse(number):
        talk = Talk("anthropic", f"Task {number}")
        for turn in range(2):
            talk.turn(log(100 + 2 * number + turn, 60))
            assert call(served, "/v1/messages", talk.body | shell_tool("anthropic")).status == 200

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(converse, range(50)))
    assert len(served.upstream.received) == 100
    for got in served.upstream.received:
        number = int(got.body["messages"][0]["content"].split()[1])
        for turn, view in enumerate(outputs(got.body)):
            assert retrieve(key_of(view), stash_dir=served.stash) == log(100 + 2 * number + turn, 60)


def test_an_unreachable_upstream_is_a_502_in_each_shape(home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with proxy(f"http://127.0.0.1:{closed.getsockname()[1]}", home) as process:
            replies = {name: call(process, f"{path}?key={SECRET}", b"{}") for name, path in PATHS.items()}
            process.terminate()
            assert process.wait() == 0 and not process.stderr.read()
    assert all(reply.status == 502 and SECRET.encode() not in reply.data for reply in replies.values())
    errors = {name: json.loads(reply.data)["error"] for name, reply in replies.items()}
    assert errors["anthropic"]["type"] == "api_error" and errors["gemini"]["status"] == "UNAVAILABLE"
    assert errors["responses"]["type"] == errors["chat_completions"]["type"] == "server_error"


def test_tls_is_verified_and_a_named_authority_is_trusted(home, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mock"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(["openssl", "req", *options.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with provider(tls) as upstream:
        for variable, status in [("UNRELATED", 502), ("SSL_CERT_FILE", 200), ("NODE_EXTRA_CA_CERTS", 200)]:
            with proxy(upstream.url, home, **{variable: str(certificate)}) as process:
                assert call(process, "/v1/models").status == status


def test_the_usual_proxy_settings_apply_but_not_netrc(home):
    (home / ".netrc").write_text("default login someone password dummy\n")
    with provider() as upstream, provider() as corporate:
        for bypassed in ("", "127.0.0.1"):
            with proxy(upstream.url, home, HTTP_PROXY=corporate.url, NO_PROXY=bypassed) as process:
                call(process, "/v1/models")
    (through,), (direct,) = corporate.received, upstream.received
    assert (
        through.path == f"{upstream.url}/v1/models"
        and "authorization" not in through.headers | direct.headers
    )


def test_mistakes_in_starting_it(served):
    def complaint(upstream, port=0):
        return sift("proxy", "--upstream", upstream, "--port", port, status=2).stderr.decode()

    assert "must be a URL" in complaint("127.0.0.1:1")
    assert "in use" in complaint(served.upstream.url, served.port)
    assert "itself" in complaint(served.url, served.port)


@pytest.mark.parametrize(
    ("path", "headers", "url"),
    [
        ("/v1/messages?beta=true", {"authorization": "Bearer x"}, "api.anthropic.com/v1/messages?beta=true"),
        ("/v1/models", {"anthropic-version": "2023-06-01"}, "api.anthropic.com/v1/models"),
        (
            "/v1/chat/completions",
            {"authorization": "Bearer sk-ant-x"},
            "api.anthropic.com/v1/chat/completions",
        ),
        ("/v1/chat/completions", {}, "api.openai.com/v1/chat/completions"),
        ("/responses", {}, "api.openai.com/v1/responses"),
        ("/v1/threads/t/messages", {"authorization": "Bearer sk-x"}, "api.openai.com/v1/threads/t/messages"),
        ("/v1/responses", {"chatgpt-account-id": "a"}, "chatgpt.com/backend-api/codex/responses"),
        ("/codex/responses", {"chatgpt-account-id": "a"}, "chatgpt.com/backend-api/codex/responses"),
        ("/v1beta/models?key=k", {}, "generativelanguage.googleapis.com/v1beta/models?key=k"),
        ("/v1internal:generateContent", {}, "cloudcode-pa.googleapis.com/v1internal:generateContent"),
        ("/v1/models", {"authorization": "Bearer of-whom"}, None),
        ("/v1/chat/completions", {"authorization": "Bearer sk-or-v1-x"}, None),
        ("/openai/v1/responses", {"api-key": "x"}, None),
    ],
)
def test_the_choice_of_upstream(path, headers, url):
    """Only the choice: nothing connects."""
    upstream = routes.default_upstream(path.partition("?")[0], headers)
    assert (upstream and routes.joined(upstream, path)) == (url and f"https://{url}")


@pytest.mark.parametrize(
    ("base", "target", "joined"),
    [
        ("/", "/v1/messages", "/v1/messages"),
        ("/anthropic/", "/v1/messages", "/anthropic/v1/messages"),
        ("/api/v1", "/v1/responses", "/api/v1/responses"),
        ("/v1", "/v1beta/models", "/v1/v1beta/models"),
        ("/openai?api-version=1", "/responses?a", "/openai/responses?api-version=1&a"),
        ("", "//other.example/@x", "//other.example/@x"),
    ],
)
def test_an_upstream_is_a_base_url(base, target, joined):
    assert routes.joined(f"http://127.0.0.1:1{base}", target) == f"http://127.0.0.1:1{joined}"


def test_a_login_in_the_upstreams_url_yields_to_the_clients_own(home):
    with provider() as upstream, proxy(upstream.url.replace("//", "//user:word@"), home) as process:
        for headers in ({}, {"authorization": "Bearer own"}):
            assert call(process, "/v1/models", None, headers).status != 502
    assert [got.headers["authorization"] for got in upstream.received] == ["Basic dXNlcjp3b3Jk", "Bearer own"]
