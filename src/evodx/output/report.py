"""The result folder of `fit` and `evaluate`: the report, its figures and metrics.json."""

import json
from pathlib import Path

from evodx.evaluation import wording
from evodx.evaluation.results import Evaluation
from evodx.output import report_tables as tables
from evodx.output.methods_text import methods, model_in_words, versions
from evodx.output.model_plots import effect_plots, overview_plots
from evodx.output.pages import render, write_report
from evodx.output.performance_plots import performance_plots
from evodx.tables.cohort import Cohort

_LEADING_INPUTS = 6


def write_result(
    folder: Path,
    result: Evaluation,
    cohort: Cohort,
    command: str,
    seed: int | None = None,
    *,
    predictions: bool = False,
) -> None:
    plots = performance_plots(result), overview_plots(result), effect_plots(result)
    page = render(
        "report.html",
        title=f"{'Validating the model of' if result.design == 'external' else 'Predicting'} {result.target}",
        result=result,
        cohort=cohort,
        model=model_in_words(result.estimator),
        findings=wording.findings(result),
        doubts=[*cohort.warnings, *wording.doubts(result)],
        leading=[name for name, rise in result.importance.items() if (rise["estimate"] or 0) > 0][
            :_LEADING_INPUTS
        ],
        tables=tables,
        plots=dict(zip(("performance", "overview", "effects"), plots, strict=True)),
        methods=methods(result, seed),
        command=command,
    )
    write_report(folder, page, [plot for group in plots for plot in group])

    run = {"source": cohort.source, "rows_read": cohort.rows_read, "left_out": cohort.left_out}
    document = result.to_dict() | run | {"command": command, "seed": seed, "versions": versions()}
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False)
    (folder / "metrics.json").write_text(text + "\n", encoding="utf-8")
    if predictions:
        result.predictions().to_csv(folder / "predictions.csv", index=False)
