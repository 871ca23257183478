"""What every command does around its own work."""

import shlex
import sys
from typing import Any

from typer.core import TyperCommand

from sparta.errors import InputError, Interrupted


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuses an option that is given twice, where the last value would win in silence."""
        ctx.meta["typed"] = [*ctx.command_path.split()[1:], *args]
        single = {
            name: option
            for option in self.params
            if option.param_type_name == "option" and not option.multiple
            for name in (*option.opts, *option.secondary_opts)
        }
        first: dict[str | None, str] = {}
        words = iter(args[: args.index("--")] if "--" in args else args)
        for word in words:
            name, equals, value = word.partition("=")
            if option := single.get(name):
                is_flag = getattr(option, "is_flag", False)
                typed = name if is_flag else f"{name} {value if equals else next(words, '')}"
                if (earlier := first.setdefault(option.name, typed)) != typed:
                    raise InputError(f"{earlier} and {typed} were both given. Give one at a time.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Interrupted as stop:
            command = shlex.join(["sparta", *(stop.args or ctx.meta["typed"])])
            print(f"\nStopped. To go on, run: {command}", file=sys.stderr)
            raise
