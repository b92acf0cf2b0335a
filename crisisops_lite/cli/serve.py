"""`crisisops serve`"""

from typing import Annotated

import typer

from .options import Holes, RuleName, Task, make_env


def serve(
    task: Task = "single_zone_response",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    holes: Holes = None,
    rule: RuleName = None,
) -> None:
    """Run an OpenEnv server. Clients may reset into any task of the same world."""
    world, env = make_env(task, rule, holes)

    from crisisops_lite.remote.hosting import listen, make_server, url_of

    with listen(host, port) as listener:
        from crisisops_lite.remote.server import stock_app

        server = make_server(stock_app(world, rule=env.rule, holes=env.holes))
        opened = f"open holes: {', '.join(env.holes)}" if env.holes else "sealed"
        typer.echo(f"Serving {world.name} ({env.rule.name}, {opened}) at {url_of(listener)}")
        server.run([listener])
