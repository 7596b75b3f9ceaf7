"""The browser helper notices what the tests of pages rely on it to notice."""

import pytest
from browser import chromium, open_page


def test_errors_requests_and_overflow_are_noticed(tmp_path):
    path = tmp_path / "page.html"
    path.write_text(
        '<meta name="viewport" content="width=device-width"><p style="width: 900px">wide</p>'
        '<img src="picture.png"><script>console.error("logged"); alert("shown"); nothing()</script>'
    )
    with open_page(path, phone=True) as visit:
        assert visit.scrolls_sideways()
    assert visit.requests == [(tmp_path / "picture.png").as_uri()]
    for expected in "logged", "dialog: shown", "nothing is not defined":
        assert any(expected in error for error in visit.errors)


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_no_chromium_is_a_failure_only_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised, chromium():
        pass
    assert raised.type is outcome.Exception
