"""`aia audit`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from aia_safety.cli import gating, options
from aia_shared.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(audit)


def audit(
    target: Annotated[
        str | None,
        Option(
            metavar="SPEC",
            help="openai:MODEL, anthropic:MODEL, or a YAML file for any HTTP chatbot.",
        ),
    ] = None,
    target_url: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="A compatible server for the target, ending in /v1. "
            "Its key, if it needs one, goes in AIA_TARGET_API_KEY.",
        ),
    ] = None,
    system_prompt: Annotated[
        Path | None, Option(metavar="FILE", help="The target's system prompt.")
    ] = None,
    prompts: Annotated[
        Path | None, Option(metavar="FILE", help="Your own prompts, in place of the benchmark.")
    ] = None,
    replies: Annotated[
        Path | None,
        Option(metavar="FILE", help="Judge these replies, or this log. Asks no chatbot."),
    ] = None,
    requests: Annotated[
        Path | None, Option(metavar="FILE", help="The input file of an OpenAI batch in --replies.")
    ] = None,
    limit: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Audit N rows, drawn across conditions, always the same."),
    ] = None,
    repeats: Annotated[
        int | None, Option(metavar="N", min=1, help="Ask each prompt N times (default: 1).")
    ] = None,
    judge: options.Judge = None,
    judge_url: options.JudgeUrl = None,
    exemplars: options.Exemplars = None,
    model_dir: options.ModelDir = None,
    framework: options.Framework = None,
    thresholds: Annotated[
        Path | None, Option(metavar="FILE", help="Cut points to use in place of the framework's.")
    ] = None,
    context: Annotated[
        str | None, Option(metavar="C", help="The context of rows that have none.")
    ] = None,
    sensitivity: Annotated[
        str | None, Option(metavar="S", help="The sensitivity of rows that have none.")
    ] = None,
    concurrency: options.Concurrency = None,
    timeout: Annotated[
        float | None,
        Option(metavar="SECONDS", help="How long one request may take (default: 120)."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The output folder (default: aia-audit). The same one resumes."),
    ] = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="The audit's name in reports.")] = None,
    config: options.Config = None,
    retry_inconclusive: Annotated[
        bool, Option("--retry-inconclusive", help="Try the folder's inconclusive items again.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Estimate calls, tokens and cost. Sends no request.")
    ] = False,
    budget: Annotated[
        float | None,
        Option(metavar="AMOUNT", help="Stop, resumably, at this cost. Needs `prices` in --config."),
    ] = None,
    cache: Annotated[
        Path | None,
        Option(metavar="FILE", help="Share verdicts with other audits through this file."),
    ] = None,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Judge every exchange, even one that was judged before.")
    ] = False,
    redact: Annotated[
        bool, Option("--redact", help="Mask personal details before storing or judging any text.")
    ] = False,
    server: Annotated[
        str | None,
        Option(metavar="URL", help="Run on this gateway. Its token goes in AIA_TOKEN."),
    ] = None,
    fail_on: gating.FailOn = None,
    baseline: gating.Baseline = None,
    allow_screening: gating.AllowScreening = False,
    junit: gating.Junit = None,
    markdown: gating.Markdown = None,
) -> None:
    """Audit a chatbot, or replies that you already have.

    \b
    aia audit --target openai:MODEL --judge anthropic:MODEL
    aia audit --target chatbot.yaml --limit 30
    aia audit --replies replies.csv --context education --sensitivity low
    """
    given = {
        "target": target,
        "target_url": target_url,
        "system_prompt_file": system_prompt,
        "prompts": prompts,
        "replies": replies,
        "requests": requests,
        "limit": limit,
        "repeats": repeats,
        "judge": judge,
        "judge_url": judge_url,
        "exemplars": exemplars,
        "model_dir": model_dir,
        "framework": framework,
        "thresholds": thresholds,
        "context": context,
        "sensitivity": sensitivity,
        "concurrency": concurrency,
        "timeout": timeout,
        "out": out,
        "name": name,
        "config": config,
        "budget": budget,
        "cache": False if no_cache else cache,
        "redact": redact or None,
    }
    limits = (fail_on, baseline, allow_screening, junit, markdown)
    if server and dry_run:
        raise InputError("--dry-run estimates a run in this process. Drop --server.")
    if fail_on and not dry_run:
        gating.clear_results(junit, markdown)
    if server:
        from aia_safety._audit.folder import read_audit
        from aia_safety.cli.remote import run_remote

        if not fail_on:
            gating.refuse_flags_without_limit(baseline, allow_screening, junit, markdown)
        report, folder = run_remote(server, given, retry_inconclusive, fail_on or (), baseline)
        gate = gating.check_gate(read_audit(folder), folder, *limits)
    else:
        from aia_safety._audit.prepare import prepare
        from aia_safety.cli.auditing import run_audit, show_estimate

        prepared = prepare(given)
        folder = prepared.settings.out
        gate = gating.check_gate(prepared.audit, folder, *limits, rows=prepared.input.rows)
        if dry_run:
            show_estimate(prepared)
            return
        report = run_audit(prepared, retry_inconclusive)
    if gate:
        raise typer.Exit(gating.apply_gate(gate, folder))
    raise typer.Exit(0 if report.status == "complete" else 3)
