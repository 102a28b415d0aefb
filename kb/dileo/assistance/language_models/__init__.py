"""A language model as one more coder or rater. The `openai` client is loaded only to send."""

from dileo.assistance.language_models.models import LanguageModels, ModelAgreement
from dileo.assistance.language_models.server import Server

__all__ = ["LanguageModels", "ModelAgreement", "Server"]
