"""The tool-calling assistant: the model decides which tools to call, and code runs them."""

from travel_agent.assistant.agent import build_assistant, sensitive

__all__ = ["build_assistant", "sensitive"]
