"""What must hold for every built page, checked in a browser."""

from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit
from urllib.request import url2pathname

from bs4 import BeautifulSoup

MOST_BYTES = 3_000_000
WIDEST_FIGURE = 6.5 * 72  # points; past this its text is too small on a phone
PHONE = {"width": 375, "height": 740}
UNFOLD = """() => {
    document.querySelectorAll("article details").forEach((fold) => fold.open = true);
    document.querySelectorAll(".toggle-hidden").forEach(
        (fold) => fold.classList.remove("toggle-hidden"));
}"""
PUT_BACK = """(control, value) => {
    control.value = value;
    for (const type of ["input", "change"])
        control.dispatchEvent(new Event(type, { bubbles: true }));
}"""
STICKING_OUT = """() => {
    const edge = document.documentElement.clientWidth + 1;
    const scrolls = (e) => e.tagName != "ARTICLE" && (
        ["auto", "scroll"].includes(getComputedStyle(e).overflowX)
        && e.getBoundingClientRect().right <= edge || scrolls(e.parentElement));
    const parts = "article :is(p, pre, table, svg, img, input, select, code, mjx-math)";
    const out = [...document.querySelectorAll(parts)].filter(
        (e) => e.getBoundingClientRect().right > edge && !scrolls(e));
    if (document.documentElement.scrollWidth > edge) out.push(document.body);
    return out.map((e) => e.tagName + " " + e.parentElement.textContent.slice(0, 60));
}"""


def visit(page, url, site):
    """Open a page with all beyond `site` blocked. Faults collect in the result."""
    faults = []

    def guard(route):
        if route.request.url.startswith(site):
            route.continue_()
        else:
            faults.append(f"outside request: {route.request.url}")
            route.abort()

    def hear(message):
        if message.type == "error":
            faults.append(f"console: {message.text} {message.location['url']}")

    page.route("**/*", guard)
    page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    page.on("console", hear)
    page.goto(url)
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
    page.wait_for_function("!document.querySelector('.pvf-sliders :disabled')")
    page.add_style_tag(
        content="* { transition: none !important; scroll-behavior: auto !important }"
    )
    return faults


def maths_faults(page):
    return page.evaluate(r"""() => {
        const all = (selector) => [...document.querySelectorAll(selector)];
        const prose = document.querySelector("article").cloneNode(true);
        prose.querySelectorAll(".math, pre, code, script, style").forEach(
            (e) => e.remove());
        const markup = /.{0,30}(\$|:::|\\[a-z]{2}).{0,30}/g;
        return [
            ...all("article .math:not(:has(mjx-container))").map(
                (e) => "not typeset: " + e.textContent),
            ...all("mjx-merror").map((e) => "bad maths: " + e.dataset.mjxError),
            ...(prose.textContent.match(markup) ?? []).map((s) => "raw markup: " + s),
        ];
    }""")


def figure_faults(page):
    faults = []
    for image in page.locator("article img").all():
        if (image.get_attribute("alt") or ".png").endswith(".png"):
            faults.append(
                "a picture has no alt text: use show(figure, caption, alt=...)"
            )
    for figure in page.locator("figure:has(.pvf-figure)").all():
        picture = figure.locator(".pvf-figure > svg")
        alt = picture.get_attribute("aria-label")
        caption = figure.locator(".caption-text").text_content().strip()
        if not alt or not caption or alt == caption:
            faults.append(f"needs a caption, and alt text of its own: {alt or caption}")
        if float(picture.get_attribute("viewBox").split()[2]) > WIDEST_FIGURE:
            faults.append(f"too wide to read on a phone: {alt}")
    return faults


def slider_faults(page):
    """Each control, moved by keyboard from where it starts, must change the pixels."""
    faults = []
    for figure in page.locator(".pvf-figure:has(input, select, fieldset)").all():
        picture = figure.locator("> svg")
        for control in figure.locator("input, select, fieldset").all():
            start = control.evaluate("(control) => control.value")
            pressed = control.locator("[aria-pressed=true]").element_handles()
            others = control.locator("[aria-pressed=false]").element_handles()
            moves = [(button, "Enter") for button in others]
            before = picture.screenshot()
            keys = [(control, key) for key in ("End", "Home", "PageUp")]
            for element, key in moves or keys:
                element.press(key)
                if picture.screenshot() != before:
                    break
            else:
                label = control.get_attribute("aria-label")
                alt = picture.get_attribute("aria-label")
                faults.append(f"control {label} does not change the picture: {alt}")
            if pressed:
                pressed[0].press("Enter")
            else:
                control.evaluate(PUT_BACK, start)
    return faults


def phone_faults(page):
    page.set_viewport_size(PHONE)
    page.evaluate(
        "new Promise((f) => requestAnimationFrame(() => requestAnimationFrame(f)))"
    )
    return [f"too wide at 375 px: {part}" for part in page.evaluate(STICKING_OUT)]


def page_faults(page, path, site):
    """All that is wrong with the page at `path`, in the folder `site`, from file://."""
    faults = visit(page, path.as_uri(), site.as_uri())
    if path.stat().st_size > MOST_BYTES:
        faults.append(f"{path.stat().st_size:,} bytes: give its sliders fewer frames")
    page.evaluate(UNFOLD)
    for check in maths_faults, figure_faults, slider_faults, phone_faults:
        faults += check(page)
    return faults


def link_faults(site):
    """Links that lead to no file or anchor, or that would break under a sub-path."""
    anchors, links = {}, []
    for path in site.rglob("*.html"):
        if "_static" not in path.parts:
            soup = BeautifulSoup(path.read_text("utf-8"), "html.parser")
            anchors[path] = {"", *(tag["id"] for tag in soup.select("[id]"))}
            tags = soup.select("a[href], link[href], script[src], img[src]")
            links += [(path, tag.get("href", tag.get("src"))) for tag in tags]
    faults = []
    for path, link in links:
        if not urlsplit(link).scheme:
            file = url2pathname(urlsplit(link).path)
            target = Path(path.parent, file).resolve() if file else path
            anchor = unquote(urldefrag(link).fragment)
            found = target.is_relative_to(site) and target.is_file()
            if not found or anchor not in anchors.get(target, {anchor}):
                faults.append(f"{path.name} has a broken link: {link}")
    return sorted(set(faults))
