"""`levelmill simplify`."""

import shlex

import typer

from . import options

commands = typer.Typer()


@commands.command()
def simplify(
    context: typer.Context,
    inputs: options.Inputs,
    output: options.ToRun,
    target: options.Target = None,
    method: options.Method = None,
    max_rounds: options.MaxRounds = None,
    accept: options.Accept = None,
    keep: options.Keep = None,
    word_list: options.WordList = None,
    classifier: options.Classifier = None,
    trace: options.Trace = None,
    preset: options.Preset = None,
    config: options.Config = None,
    model: options.Model = None,
    endpoint: options.Endpoint = None,
    ray: options.Ray = None,
    max_gpus: options.MaxGpus = None,
    max_hours: options.MaxHours = None,
    max_tokens: options.MaxTokens = None,
    retry_failed: options.RetryFailed = False,
    shard_size: options.ShardSize = None,
    limit: options.Limit = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    rows: options.Rows = None,
    encoding: options.Encoding = None,
) -> None:
    """Rewrite every row to a level. The same command again resumes."""
    from .. import simplify as driver
    from ..status import before_and_after, describe, run_status

    run = driver.simplify(inputs, output, options.flags_in(context.params), config, retry_failed)
    typer.echo(describe(run_status(run)))
    typer.echo(before_and_after(run))
    typer.echo(f"\nAll rows: levelmill export {shlex.quote(output)} -o results.csv")
