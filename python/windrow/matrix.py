"""A module of its own, so that only those who ask for a matrix need SciPy."""

from scipy.sparse import csr_matrix


class TermMatrix(csr_matrix):
    """How often each term occurs in each item."""

    ids: list[str]
    """One for each row."""
    terms: list[str]
    """One for each column."""
