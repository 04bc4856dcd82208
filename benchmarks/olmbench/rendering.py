"""Runs the olmocr package's own formula renderer in one Chromium tab.

The package opens a tab and loads KaTeX for each formula, which takes most of a second,
and a run has about ten thousand of them.
"""

import functools
from typing import Any

from olmocr.bench.katex import render
from playwright.sync_api import Playwright

# These are the package's defaults.
VIEWPORT: Any = {"width": 800, "height": 400}
STYLE = {"bg_color": "white", "text_color": "black", "font_size": 24}

SET_UP_CALLS = {"set_content", "add_style_tag", "add_script_tag", "wait_for_load_state"}


class SharedTab:
    """Stands in for a browser context and for each of its pages. It loads KaTeX only once."""

    def __init__(self, page: Any) -> None:
        self.page = page
        self.loaded = False

    def new_page(self) -> "SharedTab":
        return self

    def close(self) -> None:
        self.loaded = True

    def __getattr__(self, name: str) -> Any:
        if self.loaded and name in SET_UP_CALLS:
            return lambda *args, **kwargs: None
        return getattr(self.page, name)


class Renderer:
    """Replaces render.render_equation, and shares its cache on disk."""

    def __init__(self, playwright: Playwright, chromium: str) -> None:
        self.playwright = playwright
        self.chromium = chromium

    @functools.cached_property
    def tab(self) -> SharedTab:
        return SharedTab(self.playwright.chromium.launch(executable_path=self.chromium).new_page(viewport=VIEWPORT))

    def render_equation(self, latex: str) -> Any:
        key = render.get_equation_hash(latex, **STYLE)
        rendered = render.equation_cache.load(key)
        if rendered is None:
            rendered = render._do_render(self.tab, latex, **STYLE, debug_dom=False)
            if not rendered.error:
                render.equation_cache.save(key, rendered)
        return rendered
