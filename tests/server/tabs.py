"""The widget in a tab of Chromium."""

from playwright.sync_api import expect


class Tab:
    def __init__(self, context, url, launch=True):
        self.page = context.new_page()
        self.page.goto(url)
        self.field, self.said = self.page.get_by_label("Your message"), self.page.locator(".log .user .text")
        if launch:
            self.button("Open the chat").click()
            expect(self.page.locator(".turn")).to_have_count(1)

    def button(self, name):
        return self.page.get_by_role("button", name=name, disabled=False)

    def type(self, text):
        self.field.fill(text), self.field.press("Enter")

    def offered(self, name="Lotus"):
        for text in (f"{name} for 2 people, show me a few", "the first one"):
            self.say(text)
        expect(self.button("Book it")).to_be_visible()

    def say(self, text):
        turns = self.said.count()
        self.type(text), expect(self.said).to_have_count(turns + 1)

    def double_tap(self, name):
        """The second tap comes 200 ms later, on whatever main button or star has appeared meanwhile."""
        turns = self.said.count()
        self.page.clock.pause_at(self.page.evaluate("Date.now()") / 1000 + 1)
        self.button(name).click(), expect(self.said).to_have_count(turns + 1)
        self.page.clock.run_for(200)
        self.page.locator(".choice.main, .star").first.click(force=True)
        self.page.clock.resume()

    def book(self, name, press):
        """By buttons alone, wherever the policy leads."""
        wanted = [name, "Show me some", "Book it", "2", "No preference", "Nothing else"]
        while not self.page.locator(".booked").count():
            turns = self.said.count()
            expect(self.page.locator("fieldset")).not_to_have_attribute("disabled", "")
            if self.page.locator(".turn:last-child .pick").count():
                press(self.button(name) if self.button(name).count() else self.button("More"))
            else:
                press(next(self.button(title) for title in wanted if self.button(title).count()))
            expect(self.said).to_have_count(turns + 1)
