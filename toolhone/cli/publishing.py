"""report and publish."""

from typing import Annotated

import typer

from toolchat.signals import stopping_on_signals
from toolhone.api import publishing as api
from toolhone.cli.options import RunArgument, SetOption, TakesOverrides
from toolhone.cli.terminal import output

app = typer.Typer()


@app.command()
def report(run: RunArgument) -> None:
    """Write the run's report.html anew: is the data good, and did the loop help?"""
    output.print(f"Wrote {api.report(run)}")


@app.command(cls=TakesOverrides)
def publish(
    run: RunArgument,
    repo: Annotated[str, typer.Option(metavar="OWNER/NAME", help="Models add -reward and -student to it.")],
    public: Annotated[bool, typer.Option("--public", help="Let anyone see them.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only write the folders, in RUN/hub.")] = False,
    license: Annotated[str, typer.Option(metavar="ID", help="The Hub's id, such as apache-2.0.")] = "unknown",
    allow: Annotated[
        list[str] | None, typer.Option(metavar="FINGERPRINT", help="A find of the scan that is harmless.")
    ] = None,
    with_evaluation_files: Annotated[
        bool, typer.Option("--with-evaluation-files", help="Publish your own validation and test files too.")
    ] = False,
    overrides: SetOption = None,
) -> None:
    """Upload the dataset, the reward model and any student to the Hugging Face Hub, in private."""
    with stopping_on_signals():
        published = api.publish(
            run,
            repo,
            public=public,
            dry_run=dry_run,
            license=license,
            allow=allow or (),
            with_evaluation_files=with_evaluation_files,
            overrides=overrides or (),
        )
    for target in published:
        if dry_run:
            output.print(f"Wrote {target.folder}, for the {target.kind} {target.repo}")
        else:
            output.print(
                f"{'Published' if target.has_changed else 'Unchanged'} {target.url}, tagged {target.tag}"
            )
    if not dry_run:
        output.print(f"They are {'public' if public else 'private'}.")
