#!/usr/bin/env python3
"""Try the page of `tosa-codegen export html` in headless Chromium, at desktop and phone width.

Needs tosa-codegen and chromium on PATH (or CHROMIUM set), and `pip install playwright`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, ViewportSize, sync_playwright

SPEC = Path(__file__).resolve().parents[2] / "spec"
# Added to the address of the whole page.
DEVICE_PAGE = ".u55.html"
DESKTOP: ViewportSize = {"width": 1400, "height": 900}
PHONE: ViewportSize = {"width": 390, "height": 780}
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


def export(*options: str) -> str:
    return subprocess.check_output(["tosa-codegen", "export", *options, "--spec", SPEC], text=True)


class Site:
    """The page in a browser, and the JSON export to tell what it should show."""

    def __init__(self, page: Page, url: str, operators: list[Any]) -> None:
        self.page, self.url, self.operators = page, url, operators

    def visit(self, address: str, size: ViewportSize = DESKTOP) -> None:
        self.page.set_viewport_size(size)
        self.page.goto("about:blank")
        self.page.goto(self.url + address)

    def texts(self, selector: str) -> list[str]:
        script = "all => all.filter(one => one.checkVisibility()).map(one => one.innerText)"
        return list(self.page.eval_on_selector_all(selector, script))

    def listed(self) -> set[str]:
        return set(self.texts("#the-matrix tbody a"))

    def search(self, text: str) -> set[str]:
        self.page.fill("#the-search", text)
        return self.listed()

    def lines(self, operator: str, kind: str = "tuple") -> list[str]:
        return self.texts(f"#{operator} [data-kind={kind}]")

    def having(self, test: Callable[[Any], bool]) -> set[str]:
        """The operators with a row that passes `test`."""
        return {one["name"] for one in self.operators if any(map(test, one["rows"]))}

    def is_uncovered(self, selector: str) -> bool:
        """Whether the first match is on the screen, with nothing over it."""
        script = """one => {
            const { left, top, width, height } = one.getClientRects()[0];
            return one.contains(document.elementFromPoint(left + width / 2, top + height / 2));
        }"""
        return bool(self.page.eval_on_selector(selector, script))


def same(actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"{actual!r} is not {expected!r}")


def a_link_shows_what_its_sender_saw(site: Site) -> None:
    site.visit("")
    site.page.select_option("#the-version", "0")
    site.page.click("#the-extensions [value=none]")
    site.page.uncheck("[value=pro_fp]")
    site.page.check("[value=int16]")
    listed = site.search("i16")
    site.page.click("#the-matrix a[href='#conv2d']")
    address, lines = site.page.url.removeprefix(site.url), site.lines("conv2d")
    same(address, "?target=1.0,pro_int,int16&q=i16#conv2d")
    site.visit(address)
    same((site.listed(), site.lines("conv2d"), len(lines)), (listed, lines, 1))
    assert site.is_uncovered("#conv2d h2 a") and not site.page.is_checked("[value=pro_fp]")


def a_target_is_read_as_the_checker_reads_it(site: Site) -> None:
    site.visit("?target=TOSA-1.0%2BINT%2BEXT-INT16%2B8K")
    same(len(site.lines("conv2d")), 2)
    assert " = 8192 at level 8k" in site.page.inner_text("#conv2d")
    site.page.fill("#the-target", "1.0,pro_int,<b>int61")
    assert "level `<b>int61`. Showing `all` instead." in site.page.inner_text("#the-problem")
    site.page.fill("#the-target", "TOSA-1+INT")
    same((site.texts("#the-problem"), site.page.input_value("#the-version")), ([], "0"))


def a_device_is_a_target(site: Site) -> None:
    site.visit("?target=TOSA-1.0%2BINT%2Bu55")
    same(len(site.lines("argmax")), 1)
    same(site.texts("#gather .tally"), ["Not on ethos-u55: it needs ethos-u85."])
    same(site.texts("#fft2d .tally"), ["Not on ethos-u55: it needs pro_fp + fft."])
    same(site.texts("#custom .tally"), ["Not on ethos-u55: it is on no device."])
    same(site.texts("[data-kind=option].lacking"), [])
    site.page.fill("#the-target", "ethos-u85")
    same(len(site.lines("argmax")), 2)


def a_device_is_picked_and_no_switch_drops_it(site: Site) -> None:
    site.visit("")
    site.page.select_option("#the-device", "ethos-u55-256")
    assert site.page.url.endswith("?target=ethos-u55-256")
    assert all(map(site.page.is_disabled, ["#the-version", "#the-level", "[value=pro_fp]"]))
    site.page.select_option("#the-device", "")
    site.page.check("[value=pro_fp]")
    assert site.page.input_value("#the-target").startswith("1.0,pro_int,pro_fp,int16,")


def a_device_is_found_by_search(site: Site) -> None:
    site.visit("")
    had = {one["name"] for one in json.loads(export("json", "-t", "ethos-u85"))["operators"]}
    same(site.search("u85"), had)
    site.page.click("#the-result button")
    assert site.page.url.endswith("?target=ethos-u85")


def the_rules_of_other_devices_are_folded_away(site: Site) -> None:
    site.visit("?target=ethos-u85#conv2d")
    titles, shown = site.texts("#conv2d [data-devices] h3"), site.texts("#conv2d [open] h3")
    same(shown, [title for title in titles if "ethos-u85" in title])
    assert 0 < len(shown) < len(titles)


def a_devices_page_opens_on_the_device(site: Site) -> None:
    site.visit(f"{DEVICE_PAGE}?target=1.1,all#conv2d")
    text = site.page.inner_text("#conv2d")
    assert "MAX_STRIDE = 8192 at level 8k" in text and "Tuples on ethos-u55: 3 of 3." in text
    same(site.texts("#the-target, #the-device, .lacking[data-kind], .additions, .of-others"), [])
    same(len(site.lines("rescale", "option")), 2)
    same(site.search("gather"), set())
    assert "only what ethos-u55 has" in site.page.inner_text("#the-result")


def an_empty_result_is_explained_in_its_place(site: Site) -> None:
    for size in (DESKTOP, PHONE):
        site.visit("?target=1.0,pro_int&q=bf16_t", size)
        assert not site.listed() and site.is_uncovered("#the-result button")
        site.page.click("#the-result button")
        assert "add" in site.listed() and not site.texts("#the-result")
    site.search("zebra")
    same(site.texts("#the-result"), ["No operator matches zebra."])


def the_keyboard_leads_back_to_the_search(site: Site) -> None:
    for keys in (["/"], ["Tab", "Enter"]):
        site.visit("#tile", PHONE)
        site.page.focus("#tile h2 a")
        for key in keys:
            site.page.keyboard.press(key)
        assert site.is_uncovered("#the-search:focus") and not site.page.input_value("#the-search")


def the_words_of_each_rule_fit_a_phone(site: Site) -> None:
    script = "all => all.filter(one => one.scrollWidth > one.clientWidth).length"
    for address in ("#conv2d", f"{DEVICE_PAGE}#resize"):
        site.visit(address, PHONE)
        same(site.page.eval_on_selector_all("section > :not(.gated) .frame", script), 0)
    site.page.eval_on_selector("#resize [aria-label=Rules]", "one => one.scrollIntoView()")
    assert site.is_uncovered("#resize [aria-label=Rules] td:last-child")


def a_lacking_operator_says_what_it_needs(site: Site) -> None:
    site.visit("?target=1.0,pro_int")
    same(len(site.listed()), len(site.operators))
    for operator, needs in [
        ("fft2d", "pro_fp + fft"),
        ("cond_if", "controlflow"),
        ("add_shape", "1.1 + shape"),
    ]:
        same(
            site.texts(f"#{operator} .tally"),
            [f"Not on this target: it needs {needs}."],
        )
        same(
            site.texts(f"#the-matrix tr:has([href='#{operator}']) td:last-child"),
            [f"needs {needs}"],
        )
        assert site.lines(operator)


def it_shows_what_a_version_adds(site: Site) -> None:
    site.visit("?target=1.0,pro_int")
    site.page.click(".additions summary")
    assert {one["name"] for one in site.operators if one["since"] == "1.1"} <= set(
        site.texts(".additions a")
    )
    site.page.select_option("#the-added", "1.1")
    assert (
        site.having(lambda row: row["since"] == "1.1") <= site.listed()
        and "tanh" not in site.listed()
    )
    assert site.lines("add") and all("1.1" in line for line in site.lines("add"))


def a_type_is_sought_whole_and_on_the_target(site: Site) -> None:
    site.visit("?target=1.1,pro_int")
    same(
        site.search("fp32"),
        site.having(lambda row: "fp32" in row["types"].values() and ["pro_int"] in row["any_of"]),
    )
    assert "more match on other targets" in site.page.inner_text("#the-count")
    site.page.check("#the-lacking")
    same(site.listed(), site.having(lambda row: "fp32" in row["types"].values()))
    site.visit("")
    same(site.search("i4"), site.having(lambda row: "i4" in row["types"].values()))
    same(len(site.lines("conv2d")), 1)


def legacy_rows_follow_the_target(site: Site) -> None:
    site.visit("")
    assert site.lines("depthwise_conv2d", "legacy")
    site.visit("?target=1.1,pro_int")
    same(site.lines("depthwise_conv2d", "legacy"), [])
    assert "Legacy tuples" not in site.texts("#depthwise_conv2d h3")


def an_extension_without_tuples_shows_its_options(site: Site) -> None:
    site.visit("")
    same(site.search("doubleround"), {"rescale"})
    assert "DOUBLE_ROUND" in site.lines("rescale", "option")[0]
    column = site.texts("#the-matrix thead th").index("doubleround")
    same(site.texts("#the-matrix tbody tr > *")[column], "+")
    lifted = {
        one["name"]
        for one in site.operators
        if any(put["constant_unless"] for put in one["inputs"])
    }
    same(site.search("dynamic"), lifted)


def other_spellings_find_the_same(site: Site) -> None:
    site.visit("")
    for ours, *others in [
        ("fp32", "f32", "fp32_t", "FP32"),
        ("fp8e4m3", "f8E4M3FN"),
        ("bool", "i1", "bool_t"),
        ("i8", "i8_t", "int8_t", "INT8", "ui8"),
        ("mxint8", "!tosa.mxint8"),
        ("mx_int8", "EXT-MX-INT8"),
        ("pro_int", "PRO-INT"),
        ("max_pool2d", "tosa.max_pool2d", "MAX_POOL2D"),
    ]:
        expected = site.search(ours)
        assert 0 < len(expected) < len(site.operators), ours
        for other in others:
            same((other, site.search(other)), (other, expected))


def rules_have_no_templates_and_rewrites_are_shown(site: Site) -> None:
    site.visit("")
    assert not any("{" in text for text in site.texts("[aria-label=Rules] td:last-child"))
    assert "rank(input1)" in site.texts("#add var")
    assert "gather" in site.page.inner_text("#row_gather [aria-label=Rewrites]")


def types_stand_under_the_heading(site: Site) -> None:
    for size in (DESKTOP, PHONE):
        site.visit("#conv2d", size)
        assert site.is_uncovered("#conv2d h2 a") and site.is_uncovered(
            "#conv2d [data-kind=tuple] code"
        )


def the_matrix_keeps_its_labels_on_a_phone(site: Site) -> None:
    site.visit("", PHONE)
    same(site.page.evaluate("document.documentElement.scrollWidth"), PHONE["width"])
    site.page.eval_on_selector(
        ".matrix", "frame => { frame.scrollIntoView(); frame.scrollTo(9999, 9999); }"
    )
    assert site.is_uncovered("#the-matrix tbody tr:last-child a")
    assert site.is_uncovered("#the-matrix thead th:nth-last-child(2) span")


def focus_stays_in_sight(site: Site) -> None:
    for size in (DESKTOP, PHONE):
        site.visit("", size)
        site.page.focus("#the-matrix tbody tr:last-child a")
        for _ in range(45):
            site.page.keyboard.press("Shift+Tab")
            assert site.is_uncovered(":focus"), site.page.inner_text(":focus")


CHECKS = [
    a_link_shows_what_its_sender_saw,
    a_target_is_read_as_the_checker_reads_it,
    a_device_is_a_target,
    a_device_is_picked_and_no_switch_drops_it,
    a_device_is_found_by_search,
    the_rules_of_other_devices_are_folded_away,
    a_devices_page_opens_on_the_device,
    an_empty_result_is_explained_in_its_place,
    the_keyboard_leads_back_to_the_search,
    the_words_of_each_rule_fit_a_phone,
    a_lacking_operator_says_what_it_needs,
    it_shows_what_a_version_adds,
    a_type_is_sought_whole_and_on_the_target,
    legacy_rows_follow_the_target,
    an_extension_without_tuples_shows_its_options,
    other_spellings_find_the_same,
    rules_have_no_templates_and_rewrites_are_shown,
    types_stand_under_the_heading,
    the_matrix_keeps_its_labels_on_a_phone,
    focus_stays_in_sight,
]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--screenshots",
        type=Path,
        metavar="DIR",
        help="save the screen after each check",
    )
    screenshots = parser.parse_args().screenshots
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not chromium or not shutil.which("tosa-codegen"):
        sys.exit("chromium and tosa-codegen must be on PATH")
    failures: list[str] = []
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        (path := Path(directory) / "tosa.html").write_text(export("html"), encoding="utf-8")
        Path(f"{path}{DEVICE_PAGE}").write_text(export("html", "-t", "ethos-u55"), encoding="utf-8")
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: failures.append(f"the script failed: {error}"))
        site = Site(page, path.as_uri(), json.loads(export("json"))["operators"])
        for check in CHECKS:
            try:
                check(site)
                print(f"ok {check.__name__}", flush=True)
            except AssertionError as error:
                failures.append(f"FAILED {check.__name__}: {error}")
            if screenshots:
                page.screenshot(path=screenshots / f"{check.__name__}.png")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
