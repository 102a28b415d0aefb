"""What a study's accepted coding says besides patterns: plans, trends and gaps."""

from dileo.insights.part import Insights

__all__ = ["Insights"]
