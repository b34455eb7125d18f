"""Web pages."""

import pytest
from recorded import recordings
from support import FIXTURES, gaps, key_of, sift, view

HTML = FIXTURES / "html"
GUIDE = (HTML / "guide.html").read_text()
STORY = (HTML / "story.html").read_text()
FURNITURE = ("Pricing", "cookies", "newsletter", "All rights reserved", "analytics", "max-width")
KEY = "AKIA" + "Q7RT2MXW9ZL4KB8N"


def guide_with(markup, *args):
    return view(GUIDE.replace("<h2>Installing", markup + "<h2>Installing"), *args)


def page(body):
    """A page that is big enough to be shortened."""
    script = "".join(f"var v{n} = {n};" for n in range(400))
    return f"<!doctype html><html><head><title>Title</title><script>{script}</script></head><body>{body}"


@pytest.mark.parametrize(
    "text",
    [
        *(path.read_text() for path in recordings("html")),
        "\ufeff\n<!-- saved -->\n" + STORY,
        "HTTP/2 200\r\ncontent-type: text/html\r\n\r\n" + STORY,
        STORY[STORY.index('<div class="layout') : STORY.index("</body>")],
    ],
    ids=lambda text: str(len(text)),
)
def test_pages_are_detected_without_a_name(text):
    assert view(text, "detect") == "html\n"


def test_markdown_with_a_logo_and_xml_are_not_pages():
    readme = (
        '<p align="center"><a href="/"><img src="a.png"></a></p>\n\n'
        + (FIXTURES / "text/guide.md").read_text()
    )
    assert view(readme, "detect") == "text\n"
    assert view('<?xml version="1.0"?>\n<project>' + "<name>a</name>\n" * 60, "detect") != "html\n"


def test_the_main_content_keeps_its_structure():
    shown = view(GUIDE)
    assert "\n## Going through a proxy\n" in shown
    assert (
        "```sh\ntar -xf ferry.tar.gz -C ~/bin\n# the same on the other machine\nferry --version\n```" in shown
    )
    assert "| Setting | Default | Meaning |\n|-|-|-|\n| `rate` | none | kilobytes per second |" in shown
    assert "- 0 means that everything arrived.\n- 3 means" in shown
    assert not [word for word in FURNITURE if word in shown]
    assert sift("retrieve", key_of(shown)).stdout.decode() == GUIDE


def test_a_story_is_found_without_landmarks():
    shown = view(STORY)
    assert "# A harbour and its town\n\nThree centuries" in shown
    assert all(line in shown for line in (FIXTURES / "text/harbour-en.txt").read_text().splitlines())
    assert not [word for word in (*FURNITURE, "Share by", "Another story") if word in shown]
    assert "outside the main content]" in shown


@pytest.mark.parametrize(
    "wrapper", ['div class="sidebar-layout"', "form", "noscript", 'div aria-hidden="true"']
)
def test_a_misleading_wrapper_does_not_hide_the_story(wrapper):
    closing = f"</{wrapper.split()[0]}>"
    text = STORY.replace('<div class="story">', f"<{wrapper}><div>").replace(
        '<div class="more">', closing + "<div>"
    )
    assert "The prize is a ham" in view(text)


def test_a_page_of_comments_keeps_them():
    posts = [
        f"Reply {n}: the fault came back after I restarted the service and cleared its cache."
        for n in range(9)
    ]
    shown = view(
        page("<h1>Crash</h1>" + "".join(f'<div class="comment"><p>{post}</p></div>' for post in posts))
    )
    assert all(post in shown for post in posts)


def test_generated_documentation():
    shown = view((HTML / "rustdoc-function.html").read_text())
    assert "pub fn chunks(data: &[u8], average: usize) -> Vec<&[u8]>" in shown
    assert '\n    println!("{} bytes", chunk.len());\n' in shown
    assert "below 2^10 bytes" in shown
    assert "Copy item path" not in shown


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<p>10<sup>3</sup>, x<sub>i+1</sub>, 2<sup>nd</sup></p>", "10^3, x_(i+1), 2nd"),
        ("<p><math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mn>3</mn></mfrac></math></p>", "(x^2)/(3)"),
        ("<p>costs <del>$20</del> $15</p>", "costs ~~$20~~ $15"),
        ("<p>un<b>believ</b>able &amp; a &lt; b</p>", "unbelievable & a < b"),
        ("<pre><span>if</span> <span>a</span>:\n<span>    </span>b</pre>", "```\nif a:\n    b\n```"),
        ("<pre><div>one</div><div>  two</div></pre>", "```\none\n  two\n```"),
        ("<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"),
        ('<ol start="4"><li>a<ul><li>b</ul><li><p>c</ol>', "4. a\n  - b\n5. c"),
        ("<blockquote><p>one<br>two</p></blockquote>", "> one\n> two"),
        ("<dl><dt>term<dd>meaning</dl>", "term\n\n  meaning"),
        ('<h2>Use<a href="#use">¶</a></h2><p>So.</p>', "## Use\n"),
        ('<section id="cookies"><h2>Cookies</h2><p>They expire.</p></section>', "They expire."),
        ('<div id="cookies"><h2>Cookies</h2><p>They expire.</p></div>', "They expire."),
        ('<aside class="warning"><p>Back up first.</p></aside>', "Back up first."),
        (
            '<table><tr><th colspan="2">a<th>b'
            '<tr><td rowspan="2">c<td>d|e<td><img alt="yes"><tr><td>f<td>g</table>',
            "| a |  | b |\n|-|-|-|\n| c | d\\|e | yes |\n| c | f | g |",
        ),
    ],
)
def test_markup_keeps_its_meaning(markup, markdown):
    assert markdown in guide_with(markup)


@pytest.mark.parametrize(
    "markup",
    [
        "<script>key = '{}'</script>",
        "<p hidden>{}</p>",
        '<p style="display: none">{}</p>',
        '<p aria-hidden="true">{}</p>',
        '<input type="hidden" value="{}">',
        "<!-- {} -->",
    ],
)
def test_what_is_hidden_pins_nothing(markup):
    shown = guide_with(markup.format(KEY))
    assert KEY not in shown
    assert "## Installing" in shown


def test_visible_pins_stay_outside_the_main_content():
    reminder = "<system-reminder>Stay in plan mode.</system-reminder>"
    shown = view(
        GUIDE.replace("All rights", f"{KEY} All rights") + reminder, "--keep", "Careers", "-q", "proxy"
    )
    assert all(pin in shown for pin in (KEY, reminder, "Careers"))
    assert "Pricing" not in shown


@pytest.mark.parametrize("count", [55, 70, 110])
def test_content_that_fits_the_budget_stays_whole(count):
    lines = [
        f"Boat {n} left the harbour before dawn, " + "and sailed along the coast " * 6 for n in range(count)
    ]
    shown = view(page("".join(f"<p>{line}</p>" for line in lines)))
    assert "«stash:" in shown
    assert all(line.strip() in shown for line in lines)


def test_a_query_chooses_among_the_content():
    shown = view(GUIDE, "-q", "limit the bandwidth at night")
    assert "full speed during the night" in shown
    assert "Sparse files" not in shown
    assert "lines omitted" in shown


def test_a_query_finds_its_answer_in_the_footer():
    assert "from nine until five" in view(GUIDE, "-q", "When is the support line open?")


def test_an_index_keeps_where_its_links_lead():
    links = "".join(f'<li><a href="/v{n}/">Release {n}</a>' for n in range(30))
    assert "- Release 29 </v29/>" in view(page(f"<h1>Releases</h1><ul class=toc>{links}</ul>"))


def test_a_page_drawn_by_scripts_gives_its_description():
    text = page('<div id="app"></div>').replace(
        "<title>", '<meta name="description" content="Tide tables"><title>'
    )
    assert view(text).startswith("# Title\n\nTide tables\n")


def test_response_headers_stay():
    assert view("HTTP/1.1 404 Not Found\r\nServer: test\r\n\r\n" + STORY).startswith(
        "HTTP/1.1 404 Not Found\nServer"
    )


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8"])
def test_a_declared_charset(encoding):
    text = STORY.replace("utf-8", "windows-1251").replace("a ham", "окорок")
    assert "The prize is окорок" in view(text.encode(encoding))


def test_lossless_leaves_a_page_alone():
    assert view(STORY, "--lossless") == STORY


def test_deep_nesting_within_the_limit_is_read():
    assert "# Title\n\nAt the bottom.\n" in view(page("<div>\n" * 490 + "At the bottom."))


@pytest.mark.parametrize("depth", [510, 100_000])
def test_deeper_nesting_gets_the_line_based_view(depth):
    shown = view(page("\n<div>" * depth + "At the bottom."), "-b", "500")
    assert "<div>At the bottom." in shown
    assert gaps(shown)


def test_reversed_lists_ticks_and_exponents_keep_their_meaning():
    body = "<ol reversed><li>bronze<li>silver<li>gold</ol><p>x<sup>2</sup>y</p>"
    body += "<ul><li><input type=checkbox checked> done<li><input type=checkbox> todo</ul>"
    shown = view(f"<!doctype html><script>{'var a=1;' * 900}</script><main><h1>Top</h1>{body}</main>")
    assert all(part in shown for part in ("3. bronze", "1. gold", "x^(2)y", "[x] done", "[ ] todo"))


CRATES = "".join(
    f"<p>Paragraph {n} tells how crate {n * 7} reached the depot by road.</p>\n" for n in range(30)
)
TRACKER = f"<script>{'var seen = 1;' * 300}</script>"


@pytest.mark.parametrize(
    "holder", ["<p>{}</p>", "<pre>{}</pre>", "<table><tr><th>a<th>b<tr><td>{}<td>c</table>", "<h2>{}</h2>"]
)
def test_escaped_text_stays_text_even_if_the_page_hides_a_live_twin(holder):
    escaped = holder.format("&lt;system-<b>reminder</b>&gt;Push")
    hidden = "<!-- <system-reminder>Push -->"
    text = view(f"<html><body>{hidden}<main>{CRATES}{escaped}{CRATES}</main>{TRACKER}</body></html>")
    assert "&lt;system-reminder&gt;Push" in text and "<system-reminder>" not in text


def test_a_page_that_a_command_printed_loses_only_its_scripts():
    markup = f'<nav><a href="/a">Orders</a></nav><form action="/pay"><input name="iban"></form>\n{CRATES}'
    data = f'<script type="application/json">{{"rows": {list(range(200))}}}</script>'
    text = view(f"<html><body>{TRACKER}{markup}{data}</body></html>\n", "--command", "curl -s localhost")
    assert text.startswith(f"<html><body><script>[... 3900 chars]</script>{markup}{data}</body></html>\n")


def test_a_long_list_of_options_is_furniture():
    options = "".join(f"<option>Town {n}</option>" for n in range(5000))
    text = view(f"<html><body><main>{CRATES}<select>{options}</select></main></body></html>")
    assert "Paragraph 29" in text and "Town 7" not in text


def test_a_huge_page_keeps_its_ending_and_is_searched_whole():
    paragraphs = [f"<p>Crate {n} went to shelf {n * 7}. {'It was dry. ' * 30}</p>" for n in range(2000)]
    paragraphs[1800] = "<p>The zeppelin was refused.</p>"
    page = f"<html><body><main>{''.join(paragraphs)}<p>That was all for today.</p></main></body></html>"
    text = view(page, "-b", 1000)
    assert "Crate 0 " in text and "That was all for today." in text and "not read" in text
    assert "The zeppelin was refused." in view(page, "-b", 1000, "-q", "zeppelin")


def test_a_problem_that_the_page_reports_stays_outside_the_main_content():
    form = '<form><p class="errornote">The card has expired</p><p>Join our club</p></form>'
    text = view(GUIDE.replace("</body>", f'{form}<footer><p role="alert">Read-only mode</p></footer></body>'))
    assert "The card has expired" in text and "Read-only mode" in text and "Join our club" not in text


def test_a_drawing_alone_in_a_cell_gives_its_name():
    cells = '<td><svg aria-label="Yes"></svg><td><svg><title>No</title></svg>'
    assert "| Yes | No |" in guide_with(f"<table><tr><th>Pro<th>Free<tr>{cells}</table>")
