"""Comparing runs with people: making a study, serving it, and reporting on it."""

from .design import Study, create_study, load_study
from .pages import create_study_app
from .results import Results

__all__ = ["Results", "Study", "create_study", "create_study_app", "load_study"]
