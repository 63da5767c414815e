"""Worker jobs for the network."""

from pathlib import Path
from typing import Any

from ..engine.errors import Refusal
from ..engine.network import require_torch
from ..engine.network.examples import Example
from ..engine.progress import Progress, subprogress
from ..engine.reports.charts import line_chart, sparkline
from ..engine.reports.page import tag, write_page
from ..engine.studio.studio import Studio
from .jobs import Source, each_take, job, usable_takes


@job
def train_job(progress: Progress, folder: str, effort: float = 1.0, preset: str = "default") -> list[str]:
    require_torch()
    from ..engine.network.training import train

    studio = Studio(Path(folder))
    rows = [row for row in studio.rows() if row.standard or row.score is not None]
    loaded, problems = usable_takes(rows, subprogress(progress, 0, 0.05))
    examples = [Example(t, r.action, r.dancer, r.standard, r.score, r.routine, r.step) for r, t in loaded]
    learned_from = [row.dancer for row, _ in loaded]
    taught = {example.action for example in examples}
    # The library stands in for each action of which the sheet has no take; but a studio with takes of its own
    # is not taught the starter choreographies that it never danced.
    danced = {row.action for row in studio.rows()}
    for template in studio.library.templates():
        action = template.action or template.name
        if action not in taught and (not template.is_synthetic or action in danced or not rows):
            examples.append(Example(template.take, action, standard=True))
            learned_from += [source.dancer for source in template.sources]
    if not examples:
        raise Refusal("There is nothing to learn from. Star some good takes, or make a standard.")
    checkpoint = studio.cache / "network.checkpoint"
    losses: list[float] = []

    def report(share: float, text: str) -> None:
        progress(0.05 + 0.95 * share, f"{text}. Loss {sparkline(losses)} {losses[-1]:.2f}" if losses else text)

    network = train(
        examples,
        preset=preset,
        effort=effort,
        checkpoint=checkpoint,
        progress=report,
        on_epoch=lambda epoch: losses.append(epoch["loss"]),
    )
    studio.note_model(studio.network, learned_from)
    network.save(studio.network)
    curves = {name: [epoch[name] for epoch in network.curves] for name in network.curves[0] if name != "epoch"}
    about = tag("p", f"Learnt {len(network.actions)} action(s) from {len(examples)} take(s). Lower is better.")
    write_page(studio.training_page, "Choreoscope: training", about, line_chart("Losses", curves, "Epoch"))
    return problems


@job
def score_job(progress: Progress, model: str, sources: list[Source]) -> list[Any]:
    require_torch()
    from ..engine.network.model import Network

    network = Network.load(Path(model))
    return each_take(sources, lambda take: network.assess(take).pack(), progress, "Scoring take")
