"""The `chartq` command. Each subcommand imports what it needs when it runs, to keep help quick."""

from typing import Any

import click

from chartq.cli.asking import ask
from chartq.cli.loading import load
from chartq.cli.reports import reports
from chartq.cli.serving import gateway, up, worker
from chartq.cli.terminal import printable


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(printable(str(error))) from None
        except Exception as error:
            from chartq_core.errors import ChartqError

            if isinstance(error, ChartqError):
                raise click.ClickException(printable(error.message)) from None
            raise


@click.group(cls=_Group, commands=[ask, up, load, reports, gateway, worker])
@click.version_option(package_name="chartq")
def main() -> None:
    """Ask a question about tables, get a chart whose numbers are right.

    \b
      chartq ask "average body mass by species" penguins.csv
      chartq up sales.xlsx
    """
