"""A stash in an S3-compatible bucket, laid out like the local one, for several machines to share."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator

from sift_cli.core.errors import SiftError, StashError
from sift_cli.core.intake import KEY_LENGTH, MEMORY_LIMIT, Intake
from sift_cli.core.source import BLOCK
from sift_cli.core.storage import RECORDS, Stash
from sift_cli.stash.files import TEMP_PREFIX
from sift_cli.stash.local import RENEW_AFTER, is_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Reply = dict[str, Any]

TIMEOUT = 4.0  # seconds for a call, and one more for each MiB that it sends
_DIGEST = "xxh3-128"
_MISSING = ("404", "NoSuchKey")
_TAKEN = ("PreconditionFailed", "ConditionalRequestConflict")
_UNCONDITIONAL = "NotImplemented"  # from a service without conditional writes
_ATTEMPTS, _PAUSE = 5, 0.02


class _RefusedError(StashError):
    """The service answered, with the error `code`."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class S3Stash(Stash):
    """boto3 is loaded by the first call, so output that passes through doesn't wait for it."""

    parallel_calls = 16

    def __init__(self, url: str) -> None:
        self._bucket, _, prefix = url.removeprefix("s3://").partition("/")
        if not url.startswith("s3://") or not self._bucket:
            raise SiftError(f"{url!r} is not a stash; give a directory or s3://bucket/prefix")
        self._prefix = (prefix.strip("/") + "/").lstrip("/")
        self.url = f"s3://{self._bucket}/{self._prefix}".rstrip("/")
        from threading import Lock

        self._connecting = Lock()
        self._client: Any = None

    def put(self, intake: Intake) -> str:
        digest = intake.digest
        for length in range(KEY_LENGTH, len(digest) + 1, 4):
            key = digest[:length]
            found = self._find("head_object", key)
            if found is None or _metadata(found).get(_DIGEST) == digest:
                if found is None or _is_stale(found):
                    self._upload(key, intake)
                return key
        raise StashError(f"every key for this input is taken; remove {self.location(digest)}")

    def _upload(self, key: str, intake: Intake) -> None:
        from tempfile import SpooledTemporaryFile

        # A copy, since an upload that timed out may go on reading after the intake is closed.
        with self._failures(), SpooledTemporaryFile(MEMORY_LIMIT) as body:
            for chunk in intake.chunks():
                body.write(chunk)
            body.seek(0)
            self._call("put_object", key, intake.size, Body=body, Metadata={_DIGEST: intake.digest})

    def read(self, key: str) -> Iterator[bytes] | None:
        return self._download(key) if self.renew(key) else None

    def peek(self, key: str) -> bytes:
        found = self._find("get_object", key)
        return next(self._chunks(found), b"") if found else b""

    def _download(self, key: str) -> Iterator[bytes]:
        yield from self._chunks(self._call("get_object", key))

    def _chunks(self, reply: Reply) -> Iterator[bytes]:
        while chunk := self._in_time(lambda: reply["Body"].read(BLOCK), min(BLOCK, reply["ContentLength"])):
            yield chunk

    def renew(self, key: str) -> bool:
        if not is_key(key):
            return False
        # Only the answer to a GET says whether it is the key or the bucket that is missing.
        found = self._find("head_object", key) or self._find("get_object", key)
        if found:
            self._refresh(key, found)
        return found is not None

    def _refresh(self, name: str, found: Reply) -> None:
        if _is_stale(found):
            source = {"Bucket": self._bucket, "Key": self._prefix + name}
            with contextlib.suppress(StashError):  # a reader may have no right to write
                self._call(
                    "copy_object",
                    name,
                    CopySource=source,
                    Metadata=_metadata(found),
                    MetadataDirective="REPLACE",
                )

    def recall(self, name: str) -> bytes | None:
        found = self._find("get_object", f"{RECORDS}/{name}")
        if found is None:
            return None
        record = b"".join(self._chunks(found))
        self._refresh(f"{RECORDS}/{name}", found)
        return record

    def remember(self, name: str, record: bytes, replace: bool = False) -> bytes:
        condition = {} if replace else {"IfNoneMatch": "*"}
        for attempt in range(_ATTEMPTS):
            try:
                self._call("put_object", f"{RECORDS}/{name}", len(record), Body=record, **condition)
                return record
            except _RefusedError as error:
                if replace or error.code not in (*_TAKEN, _UNCONDITIONAL):
                    raise
                if standing := self.recall(name):
                    return standing
                if error.code == _UNCONDITIONAL:
                    return self.remember(name, record, replace=True)
            time.sleep(_PAUSE * 2**attempt)  # another write is under way, and S3 asks for a retry
        raise StashError(f"can't use {self.url}: writes to one record keep colliding")

    def location(self, key: str) -> str:
        return f"{self.url}/{key}"

    def spool(self) -> tuple[int, str]:
        from tempfile import mkstemp

        with self._failures():
            return mkstemp(prefix=TEMP_PREFIX)

    def entries(self) -> list[tuple[str, float, int]]:
        found = []
        after: dict[str, str] = {}
        while True:
            page = self._call("list_objects_v2", None, 0, Prefix=self._prefix, Delimiter="/", **after)
            for item in page.get("Contents", []):
                if is_key(key := item["Key"].removeprefix(self._prefix)):
                    found.append((key, item["LastModified"].timestamp(), item["Size"]))
            if not page.get("IsTruncated"):
                return sorted(found, key=lambda entry: -entry[1])
            after = {"ContinuationToken": page["NextContinuationToken"]}

    def _find(self, operation: str, name: str) -> Reply | None:
        try:
            return self._call(operation, name)
        except _RefusedError as error:
            if error.code not in _MISSING:
                raise
        return None

    def _call(self, operation: str, name: str | None, size: int = 0, **arguments: object) -> Reply:
        method = getattr(self._connect(), operation)
        if name is not None:
            arguments["Key"] = self._prefix + name
        reply: Reply = self._in_time(lambda: method(Bucket=self._bucket, **arguments), size)
        return reply

    def _connect(self) -> Any:
        try:
            import boto3
            from botocore.config import Config
        except ImportError:
            raise StashError(f"{self.url} needs boto3: install sift with its s3 extra") from None
        if self._client is None:
            config = Config(
                connect_timeout=TIMEOUT,
                read_timeout=TIMEOUT,
                retries={"mode": "standard", "total_max_attempts": 2},
                max_pool_connections=self.parallel_calls,
                # Not every compatible service takes the newer checksums.
                request_checksum_calculation="when_required",
            )

            def create() -> None:
                with self._connecting:
                    self._client = self._client or boto3.Session().client("s3", config=config)

            self._in_time(create)
        return self._client

    def _in_time(self, action: Callable[[], Any], size: int = 0) -> Any:
        """Socket timeouts don't cover name look-ups, finding credentials or a reply that trickles."""
        from concurrent.futures import Future
        from threading import Thread

        future: Future[Any] = Future()

        def run() -> None:
            try:
                future.set_result(action())
            except Exception as error:
                future.set_exception(error)

        with self._failures():
            Thread(target=run, daemon=True).start()
            return future.result(TIMEOUT + size / BLOCK)

    @contextlib.contextmanager
    def _failures(self) -> Iterator[None]:
        """botocore, urllib3 and credential helpers raise errors with no common base."""
        try:
            yield
        except StashError:
            raise
        except Exception as error:
            reason = "no answer in time" if isinstance(error, TimeoutError) else " ".join(str(error).split())
            message = f"can't use {self.url}: {reason}"
            if isinstance(response := getattr(error, "response", None), dict) and "Error" in response:
                raise _RefusedError(message, response["Error"].get("Code", "")) from None
            raise StashError(message) from None


def _metadata(found: Reply) -> dict[str, str]:
    """The names are HTTP headers, whose case differs between services."""
    return {name.lower(): value for name, value in found.get("Metadata", {}).items()}


def _is_stale(found: Reply) -> bool:
    """A lifecycle rule counts from the last write, so an object in use is rewritten."""
    return bool(time.time() - found["LastModified"].timestamp() > RENEW_AFTER)
