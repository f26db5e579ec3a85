"""Noticing whatever a content security policy stops, in any page or frame."""

violations = []
"""Since the last test ended."""


def watch(context):
    def note(message):
        if "Content Security Policy" in message.text:
            violations.append(message.text)

    context.on("console", note)
    return context


def watch_all_of(browser):
    new_context, new_page = browser.new_context, browser.new_page

    def watched_page(**options):
        page = new_page(**options)
        watch(page.context)
        return page

    browser.new_context = lambda **options: watch(new_context(**options))
    browser.new_page = watched_page
    return browser


def take_violations():
    found, violations[:] = list(violations), []
    return found
