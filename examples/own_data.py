"""Write own_data.csv: made-up measurements whose label is an even function of one index."""

from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(0)
a, b, c, d, e = rng.standard_normal((5, 2000))
table = pd.DataFrame({"heat": 300 + 20 * a, "pressure": 5 + 0.3 * a + 0.4 * b, "hours": 12 + 2 * c})
table["acidity"], table["stirring"] = 7 + 0.5 * d, 900 + 100 * e
index = (table["heat"] - 300) / 20 - (table["hours"] - 12) / 2
table["yield"] = 80 + 4 * np.abs(index) + rng.standard_normal(len(table))
table.round(3).to_csv(Path(__file__).with_suffix(".csv"), index=False)
