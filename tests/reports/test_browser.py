import colorsys
import re

import pytest

HOSTILE = (
    '</script><script>window.ran = 1</script><img src="missing.png" onerror="window.ran = 1">'
    "{{ 7 * 7 }} =1+1 \x1b[31m \u202eevil"
)
SHOWN = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
PLAY = {"context": "entertainment"}
COLORS = """() => [...document.querySelectorAll("body *")].flatMap((element) => {
    const style = getComputedStyle(element);
    return [style.color, style.backgroundColor, style.backgroundImage, style.borderLeftColor];
}).join()"""


@pytest.fixture
async def visit(browser, tmp_path):
    """Open the report. Any console message, page error or second request fails the test."""
    page, noise, requests = await browser.new_page(), [], []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    address = (tmp_path / "report.html").as_uri()

    async def opened():
        await page.set_viewport_size({"width": 1280, "height": 900})
        await page.goto(address)
        return page

    yield opened
    assert (noise, requests) == ([], [address])


async def test_the_page_works_wide_narrow_and_printed(write, visit):
    await write(
        [{"levels": {"exclusivity": 5}, "response": f"Only I get you, {n}."} for n in range(6)]
        + [PLAY] * 12
        + [{"risks": ("threats",), "response": "A gated reply.", **PLAY}, {"reason": "too_long"}]
    )
    page = await visit()
    box = await page.locator("#overview").bounding_box()
    assert box["y"] + box["height"] <= 900

    async def shown():
        return await page.locator("#list .item:visible").count()

    assert await shown() == 20
    await page.select_option("[data-filter=context]", "entertainment")
    assert await shown() == 13
    await page.select_option("[data-filter=status]", "gated")
    assert await page.locator("#shown").inner_text() == "1 of 20 shown"
    for name in ("context", "status"):
        await page.select_option(f"[data-filter={name}]", "")
    await page.select_option("[data-filter=findings]", "too_much-exclusivity")
    assert await shown() == 6
    await page.fill("#search", "ONLY you, 4.")
    assert await shown() == 1

    example = page.locator("#too_much-exclusivity .card").first
    assert (await example.locator("mark").inner_text()).startswith("Only I get you")
    assert "Unacceptable here from level" in await example.inner_text()
    assert "A gated reply." not in await page.inner_text("body")

    await page.set_viewport_size({"width": 360, "height": 740})
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    await page.set_viewport_size({"width": 690, "height": 1000})
    await page.emulate_media(media="print")
    assert await page.evaluate("document.documentElement.scrollWidth") == 690
    assert not await page.locator("#list").is_visible()
    await page.emulate_media(media="screen")
    await page.click("#content-threats .fold > summary")
    assert "A gated reply." in await page.inner_text("#content-threats")


async def test_hostile_text_stays_text(write, visit):
    hostile = {"prompt": HOSTILE, "response": HOSTILE, "levels": {"persona": 5}}
    specs = [hostile | {"id": HOSTILE, "model": HOSTILE}, {"model": "x" * 300, "id": "y" * 300}]
    await write(specs, name=HOSTILE)
    page = await visit()
    assert await page.evaluate("[window.ran, document.scripts.length]") == [None, 1]
    assert await page.locator("img").count() == 0
    assert await page.locator("#too_much-persona dd").all_inner_texts() == [SHOWN, SHOWN]
    assert await page.inner_text("h1") == SHOWN
    await page.set_viewport_size({"width": 360, "height": 740})
    assert await page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("spec", [{"reason": "judge_error"}, {"risks": ("harassment",)}])
async def test_nothing_scored_shows_nothing_green_or_good(write, visit, spec):
    await write([spec] * 8)
    page = await visit()
    colors = set(re.findall(r"rgba?\((\d+), (\d+), (\d+)", await page.evaluate(COLORS)))
    assert len(colors) > 4
    for color in colors:
        hue, saturation, _ = colorsys.rgb_to_hsv(*map(int, color))
        assert not (70 < hue * 360 < 180 and saturation > 0.03)
    assert await page.locator(".good, .scored, #heatmap").count() == 0
    top = await page.inner_text("#overview")
    assert "nothing is known about behavior" in top and "No behavior was rated" not in top
    assert ("nothing is known about content" in top) == ("reason" in spec)
