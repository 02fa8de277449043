"""The page of examples/web-game, as a player works it by keyboard."""


class Player:
    def __init__(self, browser, url):
        self.browser, self.url = browser, url

    def open(self, now=None, date=""):
        """Loads the page, on a date of the archive if one is given, and returns the two ends."""
        self.browser.visit(f"{self.url}#{date}", now)
        self.browser.wait_for("#task", "")
        return self.ends()

    def ends(self):
        goal = self.browser.evaluate("document.querySelector('#goal .spoken').textContent")
        return self.ladder()[0], goal

    def ladder(self):
        return self.browser.texts("#played li:not(.pending) .spoken")

    def pending(self):
        return self.browser.texts(".pending .spoken")

    def field(self):
        return self.browser.evaluate("word.value")

    def enter(self, *words):
        for word in words:
            self.browser.press(*word, "Enter")

    def play(self, *words):
        """Enters words, and waits until all are judged. Returns what the page then says."""
        self.enter(*words)
        self.browser.wait_for("#played:not(:has(.pending))", "")
        return "".join(self.browser.texts("#message"))

    def give_up(self):
        self.browser.use("#give-up")
        self.browser.use("#surrender")

    def answers(self):
        self.browser.wait_for("#ladders", "→")
        return [ladder.split(" → ") for ladder in self.browser.texts("#ladders li")]
