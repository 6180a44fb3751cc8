"""Private names and messages of other libraries, which the engine recognises by their text.

A renamed one raises no error, so tests/compatibility/test_private_names.py checks each.
"""

STREAMING_HANDLER_METHOD = "tap_output_iter"
"""A callback handler has this method if it streams a run's output to the caller."""

OPENAI_REPLY_PARSER = "_create_chat_result"
"""OpenAI's and Groq's clients read a provider's reply in this method."""

ANTHROPIC_REPLY_PARSER = "_format_output"

MODEL_HANDLER = "._execute_model_"
"""The qualified name of `create_agent`'s innermost handler of a model call holds this."""

TOOL_HANDLER = "ToolNode."
"""The qualified name of the innermost handler of a tool call begins with this."""

RETRIES_FAILED = "_handle_failure"
"""LangChain's retry middleware makes its last answer in this method."""

TOOL_FILTER = "_tool_filter"
"""Its middleware for tools keeps here the names of those that it applies to."""

SUMMARIZATION_MIDDLEWARE = "_DeepAgentsSummarizationMiddleware"

UNKNOWN_TOOL_MESSAGE = "is not a valid tool"
"""ToolNode answers with these words when the model calls a tool that does not exist."""
