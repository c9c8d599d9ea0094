"""The report as one HTML file, with no script and nothing to download."""

import jinja2

from nsp_el.duel_types import OTHER
from nsp_el.rendering.highlight import hue
from nsp_el.reporting.drawing import draw
from nsp_el.reporting.graph import EntityGraph
from nsp_el.reporting.overview import PAIRED_ENTITIES, Overview, closest_pairs

_GRID = 14


def render_page(overview: Overview, graph: EntityGraph, *, title: str, top: int) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        main_type=_main_type,
        colour=_colour,
        number="{:,}".format,
        percent="{:.0%}".format,
    )
    totals = overview.leading(max(top, PAIRED_ENTITIES))
    together = overview.together(totals[:PAIRED_ENTITIES])
    size = range(min(_GRID, top, len(totals)))
    return environment.get_template("page.html").render(
        title=title,
        overview=overview,
        drawing=draw(graph),
        within=graph.within,
        rolled_up=any(total.first.ancestors for total in totals),
        leading=totals[:top],
        grid=[[together[min(row, column), max(row, column)] for column in size] for row in size],
        pairs=closest_pairs(totals, together)[:_GRID],
        unlinked=overview.unlinked.most_common(top),
        credited=(+overview.credited).most_common(top),
    )


def _colour(joined: str) -> str:
    """Hue and saturation. Other is grey, as in a highlighted text."""
    return "220 8%" if _main_type(joined) in ("", OTHER) else f"{hue(_main_type(joined))} 58%"


def _main_type(joined: str) -> str:
    return joined.partition("|")[0]
