"""The tables and figures of the thesis and of the LWTA paper."""
from . import published, verdicts
from .lab import ERRORS, Lab, Study, table

FINAL = "record.snapshots=[]"
GUARDED = "backprop.guard_bits=null"  # the default, in place of the thesis's 0


def backprop_table(study: Study, thesis: dict[str, published.Published]) -> str:
    return table(
        ["Table", "Variant", "Converged", "Presentations", "Thesis", "Million cycles", "Thesis"],
        ([row.table, name, study[name].converged, study[name]["presentations"].show(),
          f"{row.presentations:,}", study[name]["cost.cycles"].show(".1f", 1e6),
          f"{row.million_cycles:.1f}" if row.million_cycles else ""]
         for name, row in thesis.items()))


def rate_table(characters: Study, arm: Study) -> str:
    def cells(study: Study, thesis: dict[str, published.Published], name: str) -> list[str]:
        row = thesis[name]
        return [f"{study[name]['traffic.weight.messages_per_presentation'].median:.3g}",
                f"{study[name]['cost.per_presentation.cycles'].median:,.0f}",
                f"{1e6 * (row.million_cycles or 0) / row.presentations:,.0f}"]
    return table(["Variant", "Characters: weights sent", "Cycles", "Thesis's cycles",
                  "Arm: weights sent", "Cycles", "Thesis's cycles"],
                 ([name, *cells(characters, published.CHARACTERS, name),
                   *cells(arm, published.ARM, name)]
                  for name, row in published.CHARACTERS.items() if row.million_cycles))


def category_table(study: Study) -> str:
    return table(["Variant", "Converged", "Prototypes", "Thesis", "Accuracy"],
                 ([name, variant.converged, variant["metrics.prototypes"].show(),
                   published.PROTOTYPES.get(str(name), ""), variant["metrics.accuracy"].show(".3f")]
                  for name, variant in study.variants.items()))


def map_table(study: Study) -> str:
    return table(["Variant", "Quantization error", "Topographic error", "Cycles per presentation",
                  "Of those, for the distance"],
                 ([name, variant[ERRORS[0]].show(".4f"), variant[ERRORS[1]].show(".3f"),
                   variant["cost.per_presentation.cycles"].show(),
                   variant["cost.phases.distance.cycles"].show(
                       unit=variant["presentations"].median)]
                  for name, variant in study.variants.items()))


def lwta_table(study: Study) -> str:
    return table(["Data", "Rounding", "Quantization error", "Topographic error"],
                 ([*keys, variant[ERRORS[0]].show(".1f"), variant[ERRORS[1]].show(".3f")]
                  for keys, variant in study.variants.items()))


def guard_table(thesis: tuple[Study, Study], guarded: tuple[Study, Study]) -> str:
    return table(["Variant", "Characters: no guard bits", "Default guard bits",
                  "Arm: no guard bits", "Default guard bits"],
                 ([name, *(study[name]["presentations"].show() if name in study.variants else ""
                           for pair in zip(thesis, guarded) for study in pair)]
                  for name in published.ARM if not name.startswith("float")))


def tables(lab: Lab) -> dict[str, str]:
    characters, arm, category, maps = (lab.sweep(f"thesis-{name}")
                                       for name in ("characters", "arm", "category", "maps"))
    guarded = (lab.sweep("thesis-characters", GUARDED, output="guarded-characters"),
               lab.sweep("thesis-arm", GUARDED, output="guarded-arm"))
    return {**verdicts.tables(verdicts.conclusions(characters, arm, category, maps),
                              verdicts.conclusions(*guarded, category, maps)),
            "guard-bits": guard_table((characters, arm), guarded),
            "characters": backprop_table(characters, published.CHARACTERS),
            "arm": backprop_table(arm, published.ARM),
            "per-presentation": rate_table(characters, arm),
            "category-learning": category_table(category),
            "thesis-maps": map_table(maps),
            "lwta-maps": lwta_table(lab.sweep("lwta"))}


def figures(lab: Lab) -> None:
    for name, config, *settings in [
            ("thesis-7.1", "thesis-map-8x8", "kohonen.format=float"),
            ("thesis-7.2a", "thesis-map-8x8", "kohonen.format=float", "data.source=disc", FINAL),
            ("thesis-7.2b", "thesis-map-8x8", "kohonen.format=float", "data.source=cross", FINAL),
            ("thesis-7.3a", "thesis-map-chain", "kohonen.format=float", FINAL),
            ("thesis-7.3b", "thesis-map-chain", "kohonen.format=float", "data.source=centered",
             FINAL),
            ("thesis-7.4", "thesis-map-8x8", FINAL),
            ("thesis-7.4-with-8-bits", "thesis-map-8x8", "kohonen.format=U0.8", FINAL)]:
        lab.plot(lab.run(config, name, *settings), "map", f"{name}.png")
    for number, config in (5, "lwta-band"), (7, "lwta-spiral"):
        result = lab.run(config, config)
        lab.plot(result, "map", f"lwta-{number}.png")
        lab.plot(result, "wins", f"lwta-{number + 1}.png")
