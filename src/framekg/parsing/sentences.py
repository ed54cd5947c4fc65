"""Sentences as they were written, and where their tokens lie in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from framekg.parsing.tokens import Indices, Mask


@dataclass(frozen=True)
class Sentences:
    """Many sentences end to end, with runs of white space as one space."""

    form: pl.Series  # this and the next three are for each token
    sentence: Indices
    offset: Indices  # in the sentence's text
    line: Indices
    text: pl.Series
    # `number` and `line`, each time that a sentence occurs: a repeated one is parsed only once.
    places: pl.DataFrame

    @classmethod
    def of(cls, forms: pl.Series, spaced: Mask, opens: Mask, line: Indices) -> "Sentences":
        """From each token's form, whether a space follows it, and whether it opens a sentence."""
        sentence, form = np.cumsum(opens) - 1, pl.col("form")
        blank = form == ""
        rows = pl.DataFrame({"form": forms, "spaced": spaced, "sentence": sentence})
        rows = rows.with_columns(form.fill_null("").str.replace_all(r"\s+", " ").str.strip_chars())
        gap = ~blank & (pl.col("spaced") | blank.shift(-1, fill_value=False))
        rows = rows.with_columns(written=pl.when(gap).then(form + " ").otherwise(form))
        sizes = rows["written"].str.len_chars().to_numpy().astype(np.intp)
        before = np.cumsum(sizes) - sizes
        texts = rows.group_by("sentence", maintain_order=True).agg(pl.col("written").str.join(""))
        places = pl.DataFrame({"number": sentence[opens], "line": line[opens]})
        text = texts["written"].str.strip_chars_end(" ")
        return cls(rows["form"], sentence, before - before[opens][sentence], line, text, places)

    @cached_property
    def bounds(self) -> Indices:
        """Each sentence's first token, and the number of tokens."""
        return np.searchsorted(self.sentence, np.arange(len(self.text) + 1))

    def ends(self, tokens: Indices) -> Indices:
        lengths = self.form.gather(tokens).str.len_chars().to_numpy()
        return np.asarray(self.offset[tokens] + lengths)

    def quoting(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Add the `sentence` and `line` of each row's `token`."""
        tokens = pairs["token"].to_numpy()
        return pairs.with_columns(
            sentence=self.text.gather(self.sentence[tokens]), line=self.line[tokens]
        )
