"""Choices that the library and the command line share."""

READER = "nsp-el-reader"  # our own model, inside the package, which links
BASE_MODEL = "google-bert/bert-base-chinese"  # for the paper's recipe and the other tasks
FITTED_PARTS = ("detection", "ranking", "typing", "names")
