"""Ranking by query, which every format shares."""

import pytest

from sift_cli.core.ranking import Query

FILLER = [f"nothing of note on line {number}" for number in range(20)]


def best(query, documents):
    scores = Query(query).scores(documents + FILLER)
    assert max(scores) > 0
    return (documents + FILLER)[scores.index(max(scores))]


@pytest.mark.parametrize(
    ("query", "answer", "decoy"),
    [
        ("parse config", "def parseConfig(path):", "def sparse(path):"),
        ("http server", "class HTTPServer:", "class Observer:"),
        ("retry limit", "MAX_RETRY_LIMIT = 3", "UNLIMITED = 3"),
        ("retries failing", "the retry failed", "the retriever barked"),
        ("how is it configured", "see the configuration", "see the conference"),
        ("столица страны", "Переезд в столицу", "Переезд в деревню"),
        ("灯塔何时装上电灯", "灯塔到1934年才装上电灯", "铁路很晚才修到镇上"),
        ("東京の天気", "明日の東京は晴れ", "明日の大阪は雨"),
        ("서울 날씨", "서울의 날씨는 맑다", "부산의 바다는 넓다"),
        ("राजधानी", "भारत की राजधानी दिल्ली है", "राजा का महल"),
        ("กรุงเทพ", "ฉันอยู่ที่กรุงเทพมหานคร", "ฉันชอบกินข้าว"),
        ("why did job-7 fail", "job-7 ended", "job-77 did fail, fail and fail"),
        ("find 'out of memory'", "it ran out of memory", "memory memory memory"),
        ("what does -x do", "  -x  stop early", "x marks the x-axis"),
        ("订单A-17怎么了", "A-17 shipped", "订单A-170怎么了"),
    ],
)
def test_the_answer_outranks_a_decoy(query, answer, decoy):
    assert best(query, [decoy, answer]) == answer


def test_a_rare_word_counts_for_more_than_a_common_one():
    documents = [f"request {number} served" for number in range(50)] + ["cache evicted"]
    assert best("request evicted", documents) == "cache evicted"


def test_the_shorter_of_two_matches_wins():
    assert best("timeout", ["timeout " + "and other words " * 20, "timeout hit"]) == "timeout hit"


def test_scores_are_at_most_one_unless_the_match_is_exact():
    scores = Query("disk on db-2").scores(["disk full", "db-2 is up", "all is well", "disk disk db 2"])
    assert scores[1] > 1 >= scores[3] > scores[0] > scores[2] == 0


@pytest.mark.parametrize("documents", [["disk"], ["disk", "disk"], ["a\0disk", "disk\0"]])
def test_matches_score_in_a_tiny_corpus(documents):
    assert Query("disk").scores(documents) == [1.0] * len(documents)


def test_nothing_to_rank():
    assert Query("disk").scores([]) == []
    assert Query("disk").scores(["", "..."]) == [0, 0]
    assert not Query("what is the")


@pytest.mark.parametrize("query", ["Who built it?", "when was it built", "灯塔是何时建的"])
def test_questions(query):
    assert Query(query).is_question


@pytest.mark.parametrize("query", ["fix the build", "Who built it? And why?", "proxy settings"])
def test_tasks_and_topics(query):
    assert not Query(query).is_question
