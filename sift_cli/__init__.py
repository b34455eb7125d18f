"""Shorten tool output before an LLM reads it. The API loads on first use: the script starts here too."""

__all__ = [
    "Lines",
    "RequestFormat",
    "RequestResult",
    "Sift",
    "SiftError",
    "StashError",
    "TextResult",
    "UsageError",
    "answer_retrieve",
    "detect_content_type",
    "detect_request_format",
    "retrieve",
    "retrieve_lines",
    "retrieve_tool_definition",
    "sift_request",
    "sift_text",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.api import (
        Lines,
        RequestResult,
        Sift,
        TextResult,
        UsageError,
        answer_retrieve,
        detect_content_type,
        detect_request_format,
        retrieve,
        retrieve_lines,
        retrieve_tool_definition,
        sift_request,
        sift_text,
    )
    from sift_cli.core.errors import SiftError, StashError
    from sift_cli.requests import RequestFormat
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from sift_cli import api

        return getattr(api, name)

    def __dir__():
        return sorted({*globals(), *__all__})
