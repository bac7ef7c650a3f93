"""Reports: one HTML page, with its figures as CSV and its charts as SVG."""

from ulimi.experiments.report.figures import Row
from ulimi.experiments.report.summary import Report
from ulimi.experiments.report.writing import PAGE_FILE, Heading, write

__all__ = ["PAGE_FILE", "Heading", "Report", "Row", "write"]
