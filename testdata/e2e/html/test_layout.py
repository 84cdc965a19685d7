"""Every kind of page can be read: light or dark, on a phone, and on paper."""

import shlex

import pytest

SMALL = ["--target-size", "1m", "--broadcast-limit", "1k"]
PAGES = [
    ["skew", "orders", "--key", "user_id", *SMALL],
    ["skew", "orders", "--key", "user_id", "--key", "country,user_id", "--partitions", "100000"],
    ["skew", "orders", "--op", "agg"],
    ["skew", "<b>odd", "--key", "<i>k", "--target-size", "4k", "--partitions", "16"],
    ["skew", "empty", "--key", "user_id"],
    ["join", "orders", "users", "--on", "user_id", "--how", "left", *SMALL],
    ["join", "empty", "empty", "--on", "user_id"],
    ["diff", "orders", "later/orders", "--key", "user_id", "--target-size", "1m"],
]

# Texts in plots that overlap each other or leave the page.
COLLISIONS = """() => [...document.querySelectorAll(".plot")].flatMap(plot => {
  const texts = [...plot.querySelectorAll("text")].filter(e => e.textContent);
  const slack = 2, box = e => e.getBoundingClientRect();
  const meet = (a, b) => a.left + slack < b.right && b.left + slack < a.right
    && a.top + slack < b.bottom && b.top + slack < a.bottom;
  return texts.filter(a => box(a).left < 0 || box(a).right > innerWidth
    || texts.some(b => a !== b && meet(box(a), box(b)))).map(e => e.textContent);
})"""

# The lightness of the page, and WCAG's contrast of the faintest text with what lies behind it.
CONTRAST = """() => {
  const light = colour => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(n => n / 255)
      .map(c => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = e => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : light(colour);
  };
  const ratios = [...document.body.querySelectorAll("*")]
    .filter(e => [...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim()))
    .map(e => {
      const ink = light(getComputedStyle(e)[e instanceof SVGTextElement ? "fill" : "color"]);
      return (Math.max(ink, behind(e)) + 0.05) / (Math.min(ink, behind(e)) + 0.05);
    });
  return [behind(document.body), Math.min(...ratios)];
}"""

OVERFLOWING = """selector => [...document.querySelectorAll(selector)]
  .filter(e => e.scrollWidth > e.clientWidth + 1
    || e.tagName === "PRE" && e.scrollHeight > e.clientHeight + 1)
  .map(e => e.textContent.slice(0, 80))"""


@pytest.mark.parametrize("args", PAGES, ids=shlex.join)
def test_page_is_readable(show, args):
    page = show(*args)
    assert "NaN" not in page.content() and "ZgotmplZ" not in page.content()
    for width in 1100, 768, 360:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(OVERFLOWING, "html") == []
        assert page.evaluate(COLLISIONS) == []

    for media, scheme, is_light in (
        ("screen", "light", True),
        ("screen", "dark", False),
        ("print", "dark", True),
    ):
        page.emulate_media(media=media, color_scheme=scheme)
        lightness, contrast = page.evaluate(CONTRAST)
        assert (lightness > 0.5) == is_light
        assert contrast >= 4.5

    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins
    assert page.evaluate(OVERFLOWING, "html, pre, .scroll") == []
    assert page.evaluate(COLLISIONS) == []
    assert page.locator("button:visible, input:visible").count() == 0
