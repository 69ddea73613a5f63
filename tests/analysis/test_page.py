"""The page of `tepui analyze --html`, in headless Chromium.

TEPUI_LARGE_SHADER names a shader to open in place of the large one that is made here.
"""

import json
import os

import support
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys

EXAMPLE = support.ROOT / "examples" / "covariance.comp"
MARKUP = "</script><img src=x onerror=alert(1)><!-- &amp; @FINDINGS@"
HEAD = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float d[]; };
void main() { uint i = gl_GlobalInvocationID.x; float x = d[i];
"""


class Page(support.CommandTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        # The sandbox needs privileges that a container lacks. No name resolves.
        for flag in ("--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                     "--window-size=1440,1000", "--host-resolver-rules=MAP * ~NOTFOUND"):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        cls.browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def open(self, shader, theme="light"):
        page = self.folder / "page.html"
        self.found = json.loads(self.tepui("analyze", shader, "--json", "--html", page).stdout)
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})
        self.browser.get("about:blank")
        self.browser.get_log("performance")
        self.browser.get(page.as_uri())

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(x["message"])["message"] for x in self.browser.get_log("performance")]
        urls = {x["params"]["request"]["url"] for x in events
                if x["method"] == "Network.requestWillBeSent"}
        self.assertEqual(urls - {"data:,"}, {(self.folder / "page.html").as_uri()})

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(x => x.textContent)", selector)

    def selected(self, pane, part):
        return self.texts(f"#{pane} [aria-selected=true] {part}")[0]

    def press(self, *keys):
        webdriver.ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def tab_to(self, pane):
        for _ in range(20):
            self.press(Keys.TAB)
            if self.browser.execute_script("return !!document.activeElement.closest(arguments[0])",
                                           f"#{pane}"):
                return
        self.fail(f"the Tab key does not reach {pane}")

    def test_the_keyboard_reaches_every_pane_and_they_follow_each_other(self):
        self.open(EXAMPLE)
        self.tab_to("cards")
        self.press(Keys.END)
        target = self.found["targets"][-1]
        self.assertEqual(self.selected("cards", ".name"), target["name"])

        self.tab_to("source")
        self.press(Keys.HOME, *[Keys.DOWN] * 29)
        self.assertEqual(self.selected("source", ".code").strip(), "sum[i][j] += x[i] * x[j];")
        self.assertEqual(set(self.texts("#assembly .linked .number")), {"30"})

        self.tab_to("assembly")
        self.press(Keys.HOME, Keys.PAGE_DOWN, Keys.DOWN)
        self.assertEqual(self.selected("source", ".number"), self.selected("assembly", ".number"))
        self.assertNotEqual(self.selected("source", ".number"), "30")

        self.tab_to("graph")
        self.press(Keys.HOME, Keys.DOWN)
        self.assertEqual(self.selected("assembly", ".label"), target["blocks"][1]["label"])
        self.tab_to("plot")
        self.press(Keys.HOME)
        self.assertEqual(self.selected("assembly", ".label"), "L0")

        self.press("p")
        self.assertEqual(self.selected("source", ".number"), str(target["pressure"]["line"]))
        self.assertEqual(self.texts("#live button")[0], "sum 64")

    def test_a_click_on_an_instruction_selects_its_line(self):
        self.open(EXAMPLE)
        row = self.browser.find_element("css selector", "#assembly [aria-selected=true]")
        index = int(row.get_attribute("data-index")) - 3
        self.browser.find_element("id", f"assembly-{index}").click()
        line = self.found["targets"][0]["instructions"][index]["line"]
        self.assertEqual(self.selected("source", ".number"), str(line))
        self.assertEqual(self.texts("#source .badge"), ["divergent"])

    def test_markup_stays_text(self):
        name = "<img src=x onerror=alert(1)>&amp;.comp"
        self.write(name, HEAD + f"d[i] = x * x; // {MARKUP}\n}}")
        self.open(name)
        self.assertEqual(self.texts("h1"), [name])
        self.assertIn(f"d[i] = x * x; // {MARKUP}", self.texts("#source .code"))
        self.assertEqual(self.texts("img"), [])

    def test_the_theme_follows_the_system_and_the_button(self):
        def is_dark():
            colour = self.browser.find_element("tag name", "body").value_of_css_property("color")
            return int(colour.split(",")[1]) > 128
        self.open(EXAMPLE, "dark")
        self.assertTrue(is_dark())
        self.press(Keys.TAB, Keys.ENTER)
        self.assertFalse(is_dark())

    def test_a_large_shader_opens_within_two_seconds_of_cpu_time(self):
        body = "".join(f"if (x > {n}) d[i + {n}] = x;\nx = sin(x * x + {n}) * (x - {n});\n"
                       for n in range(700))
        made = self.write("large.comp", HEAD + body + "d[i] = x; }")
        self.browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        self.open(os.environ.get("TEPUI_LARGE_SHADER", made))
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        metrics = self.browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        seconds, = (x["value"] for x in metrics if x["name"] == "TaskDuration")
        self.assertTrue(0 < seconds < 2, seconds)

        self.tab_to("assembly")
        self.press(Keys.END)
        last = self.found["targets"][0]["instructions"][-1]["text"]
        self.assertEqual(self.selected("assembly", ".code").split(), last.split())
