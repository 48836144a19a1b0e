from collections.abc import Sequence


def markdown(heading: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    """A table that also reads well in a terminal. Columns after the `labels` are right-aligned."""
    cells = [[cell.replace("|", r"\|") for cell in [*row, *[""] * (len(heading) - len(row))]]
             for row in (heading, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width if n < labels else "-" * (width - 1) + ":"
                     for n, width in enumerate(widths)])
    return "\n".join("| " + " | ".join(cell.ljust(width) if n < labels else cell.rjust(width)
                                       for n, (cell, width) in enumerate(zip(row, widths))) + " |"
                     for row in cells)
