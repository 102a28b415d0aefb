"""What a study's accepted coding says besides patterns: plans, trends and gaps."""

from dileo.analysis.insights.insights import Insights

__all__ = ["Insights"]
