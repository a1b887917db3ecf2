"""Put every law to a model, and show the verdicts as a table."""

from html import escape

import numpy as np

from burnish.analysis.chi_square import check_sampling
from burnish.analysis.energy import check_distribution, check_energy, merged_energy
from burnish.analysis.pointwise import check_pairs
from burnish.analysis.probe import Probe, Values
from burnish.analysis.transmission import check_transmission
from burnish.analysis.verdict import Verdict
from burnish.brdf import Model
from burnish.parameters import Parameter


class Verdicts(dict[str, Verdict]):
    """A verdict for each law, by name. It prints as a table, and shows as one in a notebook."""

    def __repr__(self) -> str:
        lines = []
        for law, verdict in self.items():
            lines.append(f"{law:<13} {'holds ' if verdict.holds else 'BROKEN'}  {verdict.summary}")
            if not verdict.holds and verdict.place:
                lines.append(f"{'':<22}at {verdict.place}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        def row(tag: str, *cells: str) -> str:
            return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells) + "</tr>"

        def described(law: str, verdict: Verdict) -> str:
            holds, where = ("holds", "") if verdict.holds else ("<b>BROKEN</b>", escape(verdict.place))
            return row("td", escape(law), holds, escape(verdict.summary), where)

        rows = "".join(described(*item) for item in self.items())
        return f"<table><thead>{row('th', 'Law', 'Verdict', 'Found', 'Where')}</thead><tbody>{rows}</tbody></table>"


def check_laws(model: Model, rows: list[Values], free: list[Parameter]) -> Verdicts:
    """`free` are the parameters that the rows sweep."""
    probe = Probe(model, rows)
    with np.errstate(all="ignore"):  # a model's infinities are for the laws to report
        verdicts = Verdicts(check_pairs(probe), energy=check_energy(probe, free))
        if model.defines("term_d"):
            verdicts["distribution"] = check_distribution(probe)
        if model.defines("sample"):
            verdicts["sampling"] = check_sampling(probe)
        if transmitting := [row for row in rows if model.transmits_with(row)]:
            for law, verdict in check_transmission(Probe(model, transmitting), free).items():
                verdicts[law] = _worse(law, verdicts.get(law, verdict), verdict)
    return verdicts


def _worse(law: str, reflection: Verdict, sphere: Verdict) -> Verdict:
    if law == "energy":
        return merged_energy(reflection, sphere)
    sign = -1 if law == "finite" else 1
    return min(reflection, sphere, key=lambda verdict: (verdict.holds, sign * verdict.worst))
