from . import extract, figures, gap, pages, three_rates

extract.refresh()
gap.draw()
three_rates.draw()
figures.draw()
for path, text in pages.rendered().items():
    path.write_text(text, encoding="utf-8")
