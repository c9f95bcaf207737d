from . import extract, pages

extract.refresh()
for path, text in pages.rendered().items():
    path.write_text(text, encoding="utf-8")
