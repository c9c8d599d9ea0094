"""Classification, pair matching, cloze and coreference, on the same scorer as linking.

The paper's preset uses the next-sentence margin alone. The others add evidence whose weights were chosen on
FewCLUE's train and dev files: see `margin_survey` and `slot_survey` for labels, `relations` for pairs,
`filler_fit` for blanks, and `coref` for pronouns. Except in classification and for the relation "follows",
that evidence outweighs the margin, so templates and orders matter mostly under the paper's preset.
"""
