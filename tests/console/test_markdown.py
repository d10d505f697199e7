"""The console's page and its Markdown route, with no browser."""

from app.console.markdown import MAX_BYTES, tree


def paragraph(*children):
    return [{"tag": "p", "start": None, "children": list(children)}]


def test_html_and_links_stay_text():
    written = "<b>a</b> [b](javascript:go()) <http://example.invalid>"
    assert tree(written) == paragraph(written)


def test_a_citation_is_a_number_in_brackets_that_is_neither_escaped_nor_code():
    code = {"tag": "code", "children": ["[3]"]}
    assert tree(r"[1]\[2\]`[3]`") == paragraph({"citation": "1"}, "[", "2", "]", code)


def test_a_picture_is_given_by_its_name():
    assert tree("![Chart](a%20b/c.png)") == paragraph({"picture": "a b/c.png", "caption": "Chart"})


def test_emphasis_without_end_stays_text():
    written = f"{'**' * 2000}a{'**' * 2000}"
    assert tree(written) == [written]


def test_the_route_needs_a_user_and_a_text_of_bounded_size(user):
    assert user.http.post("/console/markdown", content="é").json() == paragraph("é")
    assert user.http.post("/console/markdown", content="a", headers={"Authorization": ""}).status_code == 401
    assert user.http.post("/console/markdown", content="a" * (MAX_BYTES + 1)).status_code == 413


def test_the_page_allows_nothing_inline_or_remote(user):
    policy = user.http.get("/").headers["Content-Security-Policy"]
    sources = {source for directive in policy.split("; ") for source in directive.split()[1:]}
    assert sources == {"'none'", "'self'", "data:", "'script'"}
