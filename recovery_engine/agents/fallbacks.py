"""A ToolNode's `with_fallbacks`, for the errors that the guard inside leaves to the program."""

from collections.abc import Callable
from typing import Any

from langchain_core.runnables import RunnableLambda, RunnableWithFallbacks

from recovery_engine.core.signals import control_flow
from recovery_engine.kinds.tool.context import ToolHandler
from recovery_engine.protocol.errors import Escalated


def past_pauses(plain: RunnableWithFallbacks[Any, Any], guard: Callable[[ToolHandler], Any]) -> Any:
    """Return these fallbacks around the node that `guard` makes, once it is told of them."""
    handler = ToolHandler(lambda error: isinstance(error, plain.exceptions_to_handle))
    return _FallbacksPastPauses(**dict(plain) | {"runnable": guard(handler)})


class _FallbacksPastPauses(RunnableWithFallbacks[Any, Any]):
    """LangChain's own class would take a pause or a stop for an error too."""

    def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        try:
            return self.runnable.invoke(input, config, **kwargs)
        except Exception as error:
            return self._after(error).invoke(input, config, **kwargs)

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        try:
            return await self.runnable.ainvoke(input, config, **kwargs)
        except Exception as error:
            return await self._after(error).ainvoke(input, config, **kwargs)

    def _after(self, error: Exception) -> RunnableWithFallbacks[Any, Any]:
        """Return the fallbacks, behind a first step that fails with this error."""
        if isinstance(error, Escalated) or control_flow(error) is not None:
            raise error

        def fail(input: Any) -> Any:
            raise error

        fields: dict[str, Any] = dict(self) | {"runnable": RunnableLambda(fail)}
        return RunnableWithFallbacks(**fields)
