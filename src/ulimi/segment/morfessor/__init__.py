"""Morfessor Baseline (Creutz and Lagus, 2002; Virpioja et al., 2013). Importing its parts imports Numba."""
