"""One view of a plan, rendered as Markdown, HTML, a calendar, JSON or for a terminal."""

from travel_agent.reports.report import FORMATS, Report

__all__ = ["FORMATS", "Report"]
