"""Choose which of the user's words stay in the notes when they don't all fit. None is reworded."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

CUT = "[...]"

_SHORT_PROMPT = 160
_LONGEST_SENTENCE = 600
# In a long prompt, the user's own words stand around what was pasted.
_ENDS = 1500
_SENTENCE = lazy(r"\S(?:[^\n.!?。]|[.!?](?=\S))*+[.!?。]?")
_RULE = lazy(
    r"(?i)\b(?:don['’]?t|do not|never|always|must(?:n['’]t)?|shouldn['’]t|should not|avoid|stop|leave"
    r"|from now on|off[- ]limits|no (?:new|more)|nicht|niemals|jamais|nunca)\b|不要|不能|必须|ないで"
)
_PREFERENCE = lazy(
    r"(?i)\b(?:only|keep|use|prefer|should|instead|without|make sure|ensure|remember|important"
    r"|need|want|not|no)\b"
)

Piece = tuple[int, int, int]  # a prompt's number, and a range of it


def _ranked(prompts: list[str]) -> list[Piece]:
    """Rules first; then the first prompt's opening and the last prompt's; then preferences; then the rest."""
    ranked = []
    for number, prompt in enumerate(prompts):
        # What was said first sets the task, and what was said last overrides it.
        age = min(number, len(prompts) - number - 0.5)
        if len(prompt) <= _SHORT_PROMPT:
            spans = [(0, len(prompt))]
        else:
            spans = [match.span() for match in _SENTENCE.finditer(prompt, 0, 20 * _ENDS)]
            tail = max(len(prompt) - _ENDS, spans[-1][1])
            spans += [match.span() for match in _SENTENCE.finditer(prompt, tail)]
        for start, end in spans:
            end = min(end, start + _LONGEST_SENTENCE)
            pasted = _ENDS < start < len(prompt) - _ENDS
            if _RULE.search(prompt, start, end):
                rank = 2 if pasted else 0
            elif age < 1 and start < _SHORT_PROMPT * 2:
                rank = 1
            elif not pasted and _PREFERENCE.search(prompt, start, end):
                rank = 3
            elif len(prompt) <= 2 * _ENDS or start == 0:
                rank = 4
            else:
                continue  # likely a pasted log, which would crowd out the other notes
            ranked.append(((rank, min(start, len(prompt) - end) // _SHORT_PROMPT, age), (number, start, end)))
    return [piece for _, piece in sorted(ranked)]


def excerpts(prompts: list[str], room: int) -> list[str]:
    """Each prompt that has a part chosen, in order. As list items they take at most `room` characters."""
    if sum(len(prompt) + 3 for prompt in prompts) <= room:
        return prompts
    chosen: dict[int, list[tuple[int, int]]] = {}
    said = set()
    for number, start, end in _ranked(prompts):
        words = prompts[number][start:end]
        if len(words) == len(prompts[number]):
            cost = len(words) + len("\n- ")
        else:
            cost = len(words) + len(f" {CUT} ") + (0 if number in chosen else len(f"\n- {CUT} "))
        if cost <= room and words not in said:
            room -= cost
            said.add(words)
            chosen.setdefault(number, []).append((start, end))
    return [_joined(prompts[number], sorted(spans)) for number, spans in sorted(chosen.items())]


def _joined(prompt: str, spans: list[tuple[int, int]]) -> str:
    text, at = "", 0
    for start, end in [*spans, (len(prompt), len(prompt))]:
        between = prompt[at:start]
        text += (f" {CUT} " if between.strip() or len(between) > len(CUT) else between) + prompt[start:end]
        at = end
    return text.strip()
