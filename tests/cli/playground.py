"""The playground in a browser, as its tests drive it."""

from browsing import Page
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

EDITOR = "document.querySelector('.CodeMirror').CodeMirror"


class Playground(Page):
    def enter(self, address, fragment=""):
        self.visit(address + fragment)
        self.settle()

    def settle(self, state="done"):
        self.wait_for(lambda: self.values(".results", "data-state") == [state])

    def code(self):
        return self.script(f"return {EDITOR}.getValue()")

    def edit(self, old, new, state="done"):
        """Selects the first `old` in the editor, and pastes `new` over it."""
        start = self.code().index(old)
        self.script(
            f"const editor = {EDITOR}; const [from, to, text] = arguments;"
            "const ends = [from, to].map((index) => editor.posFromIndex(index));"
            "editor.replaceRange(text, ...ends, 'paste')",
            start,
            start + len(old),
            new,
        )
        self.settle(state)

    def field(self, label):
        found = self.wait_for(lambda: self.all(f".drawer [aria-label='{label}']"))
        return next(each for each in found if each.is_displayed())

    def type(self, label, text, state="done"):
        self.field(label).send_keys(Keys.CONTROL, "a", Keys.NULL, text)
        self.settle(state)

    def choose(self, label, option):
        Select(self.one(f"select[aria-label='{label}']")).select_by_visible_text(option)
        self.settle()

    def fact(self, title):
        return dict(zip(self.values(".fact h3"), self.values(".fact .figure"), strict=True))[title]

    def command(self, text):
        self.one("input[aria-label=Command]").send_keys(text, Keys.ENTER)
        self.wait_for(lambda: self.values(".transcript", "aria-busy") == ["false"])

    def predict(self, choice):
        self.all(".choices input")[choice].click()
        self.button("Commit to it").click()

    def run_steps(self):
        while self.all(".step .primary"):
            done = len(self.all(".step button:not(.primary)"))
            self.one(".step .primary").click()
            self.wait_for(lambda done=done: len(self.all(".step button:not(.primary)")) > done)

    def standing(self, expected):
        self.wait_for(lambda: self.text(".standing").startswith(expected))
