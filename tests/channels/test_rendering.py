"""Text keeps its meaning on the way out, and gains no powers."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels import markdown
from channels.dingtalk.rendering import render
from channels.slack.text import rendered
from channels.wecom.rendering import as_full_markdown, as_text, text_or_markdown
from gateway.replies.references import defused, heading


def everywhere(text):
    app = text_or_markdown(text, "markdown")[1]
    return [app, as_text(text, "markdown"), as_full_markdown(text, "markdown"), rendered(text, "markdown")]


def jumbles(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=6).map("".join)


@pytest.mark.parametrize(
    "text",
    ["138****1234，备用 139****5678", "20*30*40", "长*宽*高", "张**，李**", "li***@a.cn wu***@b.cn", "2**8 or 2**9"],
)
def test_stars_that_mask_or_multiply_stay(text):
    assert markdown.translate(f"**Size** {text}") == f"Size {text}"
    assert rendered(f"**Size** {text} *now*", "markdown") == f"*Size* {text} _now_"


def test_a_clients_own_markdown_gets_no_chance_to_swallow_them():
    text = "**Tel** 138****1234 `a*b`"
    assert text_or_markdown(text, "markdown") == ("text", "Tel 138****1234 a*b")
    assert render(text, "markdown") == ("text", {"content": text})
    assert as_full_markdown(text, "markdown") == r"**Tel** 138\*\*\*\*1234 `a*b`"
    assert markdown.translate("**注意：**是\n是**“这个”**的") == "注意：是\n是“这个”的"


def test_brackets_in_and_around_a_link_stay():
    text = "[1] [2] [3] [4] [5] [6] [see [a [b]] c](https://x.example) [![d](https://y.example)](https://z.example)"
    shown = "[1] [2] [3] [4] [5] [6] see [a [b]] c (https://x.example) d (https://y.example) (https://z.example)"
    assert markdown.translate(text) == shown


@pytest.mark.parametrize("text", ["<[](@all)>", '<[](a) href="https://x.example">y', "<[]()font>", "!![a](https://x)"])
def test_rendering_builds_no_live_tag(text):
    assert not [shown for shown in everywhere(f"**x** {text}") if re.search(r"<(@|a\s|font)|!\[", shown)]


@given(
    jumbles("_", "*", "**", "`", "[", "]", "[]", "(", "[](", "# ", "> ", " ", "\n", "\\", "```\n"),
    st.sampled_from(["#D9MG", "#**D9MG**", "#`D9MG`"]),
    jumbles("_", "*", "**", "`", ")", "](https://x.example)", " open"),
)
def test_no_rendering_of_a_defused_text_starts_with_a_reference(before, reference, after):
    text = defused(before + reference + after)
    assert not any(map(heading, [text, *everywhere(text)]))
