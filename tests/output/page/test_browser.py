"""The page, as Chromium shows it."""

import shlex

import pytest
from playwright.sync_api import expect

from tests.semantics.gates.test_support_table import F32, engine

SM90, SM100 = (f"tilekit/kernels/matmul_{target}.py" for target in ("sm90", "sm100"))
STORE = "    tl.store("
CONTRASTS = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
  const ground = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? ground(node.parentElement) : colour;
  };
  return [...document.querySelectorAll("body *:not(script, noscript, svg *)")]
    .filter((node) => [...node.childNodes].some((child) => child.nodeValue?.trim()))
    .map((node) => light(getComputedStyle(node).color) / light(ground(node)))
    .map((ratio) => Math.max(ratio, 1 / ratio));
}"""


def with_a_barrier(example):
    return example.edit(SM90, STORE, f"    tl.debug_barrier()\n{STORE}")


def test_the_keyboard_leads_from_a_cell_to_its_missing_hunks(example, show):
    page = show("status")
    focus = page.locator(":focus")
    for _ in range(6):  # The theme and the four views come first.
        page.keyboard.press("Tab")
    expect(focus).to_contain_text("ported, advertised")
    page.keyboard.press("ArrowRight")
    expect(focus).to_contain_text("unported, advertised")
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog", name="grouped-order on sm100")
    expect(dialog).to_contain_text(f"{SM100}:")
    expect(dialog).to_contain_text("tilekit/engines.py:")
    page.keyboard.press("Escape")
    expect(focus).to_contain_text("unported, advertised")

    page.keyboard.press("Enter")
    dialog.get_by_role("link", name="sm90 and sm100 side by side").press("Enter")
    expect(dialog).to_be_hidden()
    hunks = page.locator("[data-missing]")
    expect(hunks.first).to_be_focused()
    for key, hunk in (("n", hunks.nth(1)), ("p", hunks.first), ("p", hunks.last)):
        page.keyboard.press(key)
        expect(hunk).to_be_focused()
    page.go_back()
    expect(page.get_by_role("heading", name="Features")).to_be_visible()


def test_siblings_are_aligned_coloured_and_folded(example, show):
    example.edit(SM100, "tl.dot(left, right, total)", "tl.dot(left,right,  total)  # Reformatted.")
    with_a_barrier(example)
    page = show("report")
    page.keyboard.press("2")
    row = page.locator(".row", has_text="debug_barrier")
    expect(row.locator(".side").last).to_have_text("missing: a change")
    signature = page.locator(".row.changed", has_text="def _store")
    expect(signature.locator(".k").first).to_have_text("def")
    assert "group_rows" in "".join(signature.locator(".side").first.locator(".m").all_inner_texts())
    shared = page.locator(".row.same", has_text="tl.dot")
    expect(shared).to_be_hidden()
    page.locator(".fold", has_text="tl.dot").locator("summary").press("Enter")
    expect(shared).to_be_visible()


def test_findings_are_filtered_and_their_commands_work(example, show):
    with_a_barrier(example).commit()
    page = show("report", "--base=HEAD~")
    shown = page.locator(".finding:visible")
    expect(shown).to_have_count(len(example.findings("--base=HEAD~")))
    for field, value in (("Severity", "error"), ("Rule", "unported-change")):
        page.get_by_label(field).select_option(value)
        expect(shown).to_have_count(1)
        page.get_by_label(field).select_option("")
    page.get_by_label("Target").select_option("sm100")
    page.keyboard.press("/")
    expect(page.get_by_label("Path")).to_be_focused()
    page.keyboard.type("1 not a path")
    expect(shown).to_have_count(0)
    page.get_by_label("Path").fill("MATMUL_sm100")
    expect(shown.first).to_contain_text("unported-change")

    shown.first.evaluate("details => details.open = true")
    button = shown.first.locator(".command", has_text="waive").get_by_role("button")
    button.press("Enter")
    expect(button).to_have_text("Copied")
    assert example.run(*shlex.split(page.evaluate("navigator.clipboard.readText()"))[1:]).code == 0
    assert example.loud("--base=HEAD~") == []


def test_the_target_filter_knows_a_finding_about_several(example, show):
    example.write({SM100.replace("100", "120"): example.read(SM100).encode()}).commit()
    with_a_barrier(example)
    page = show("report")
    page.get_by_label("Target").select_option("sm120")
    expect(page.locator(".finding:visible", has_text="unported-change")).to_have_count(1)
    expect(page.locator(".finding:visible", has_text="ungated-feature")).to_have_count(0)


@pytest.mark.parametrize(("system", "other"), [("light", "dark"), ("dark", "light")])
def test_the_theme_follows_the_system_and_can_be_read(example, show, system, other):
    with_a_barrier(example)
    page = show("report")
    page.keyboard.press("2")
    expect(page.locator("[data-missing]").first).to_be_visible()
    grounds = {}
    for scheme in (other, system):
        page.emulate_media(color_scheme=scheme)
        grounds[scheme] = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert grounds["light"] != grounds["dark"]
    assert min(page.evaluate(CONTRASTS)) >= 4.5  # What WCAG asks of text.
    page.keyboard.press("t")
    expect(page.locator("body")).to_have_css("background-color", grounds[other])


def test_the_plot_names_the_commit_that_widened_the_drift(example, show):
    example.edit(SM90, "import triton\n", "import triton  # A comment.\n").commit("Add a comment")
    with_a_barrier(example).commit("Wait before the store")
    page = show("status")
    page.keyboard.press("4")
    expect(page.locator("circle")).to_have_count(2)
    expect(page.locator("circle.widened")).to_have_count(1)
    expect(page.locator(".plots li")).to_contain_text(["Wait before the store"])


def test_users_text_stays_text(tree, show):
    text = "</script><img src=x onerror=alert(1)>{{7*7}}"
    kernel = "void f(int* a) {\n  a[0] = g(a);\n  a[1] = h(a);\n  a[2] = 1;\n}\n"
    one, other = "<b>\"'&_sm90.cu", "<b>\"'&_sm100.cu"
    rules = "[family.'<u>k']\npattern = \"<b>\\\"'&_{target}.cu\"\n"
    tree.write({one: kernel, other: kernel, "lockstep.toml": rules}).commit()
    edited = kernel.replace("h(a)", f'h(a, "{text}\u202e\x1b##[error]")').encode()
    tree.write({one: edited.replace(b"##", b"\xe9##")}).commit(text)
    written = tree.run("report", "--format=html", "--base=HEAD~").out
    assert not any(obeyed in written for obeyed in ("\u202e", "\x1b", "##["))
    page = show("report", "--base=HEAD~")
    expect(page.locator(".finding")).to_contain_text(f"{text}\\u202e\\x1b")
    expect(page.locator(".plots")).to_contain_text(text)
    page.keyboard.press("2")
    expect(page.locator("#pair")).to_contain_text(text)
    expect(page.locator("#pair .heads")).to_contain_text(other)
    expect(page.locator("img, u")).to_have_count(0)


def test_a_page_that_is_incomplete_says_so_in_every_view(example, show):
    example.write({SM90: b"\0\1\2"})
    page = show("report", code=2)
    for key in "1234":
        page.keyboard.press(key)
        expect(page.get_by_role("alert")).to_contain_text(SM90)


def test_a_narrow_screen_needs_no_sideways_scrolling(example, show):
    page = show("status")
    page.set_viewport_size({"width": 400, "height": 800})
    for view in ("matrix", "siblings", "findings", "drift"):
        page.locator(f"header a[href='#{view}']").click()
        expect(page.locator(f"[data-view={view}]")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_a_gap_is_marked_with_no_rules(example, show):
    example.write({"lockstep.toml": None}).edit(SM100, ", group_rows: tl.constexpr", "")
    example.edit(SM100, ", group_rows=group_rows", "").edit(SM100, ", group_rows=8", "")
    page = show("status")
    page.get_by_role("button", name="lacks it").click()
    expect(page.locator("dialog .m").first).to_have_text("group_rows")
    page.get_by_role("link", name="sm90 and sm100 side by side").click()
    expect(page.locator(".side + .side :focus")).to_have_text("missing: group-rows")


def test_an_overclaimed_operation_opens_what_refuses_it(tree, show):
    engine(tree, "true", F32)
    page = show("status")
    page.get_by_role("row", name="OP_PAD").get_by_role("button", name="overclaimed").click()
    expect(page.get_by_role("dialog", name="OP_PAD on gpu")).to_contain_text("pad.cu:3")


def test_a_wrapped_line_continues_to_the_right_of_its_start(example, show):
    names = " + ".join(f"offset_{number}" for number in range(30))
    example.edit(SM90, STORE, f"    far = {names}\n{STORE}")
    page = show("status")
    page.keyboard.press("2")
    line = page.locator(".line span", has_text="offset_29").first
    start, *wrapped = line.evaluate(
        """(span) => {
          const text = document.createRange();
          text.selectNodeContents(span);
          const lefts = new Map();
          for (const { top, left } of text.getClientRects()) lefts.has(top) || lefts.set(top, left);
          return [...lefts.values()];
        }"""
    )
    assert wrapped and min(wrapped) > start + 30
