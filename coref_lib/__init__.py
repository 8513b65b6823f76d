"""Coreference as plain functions over one document. Nothing here imports Beam."""
