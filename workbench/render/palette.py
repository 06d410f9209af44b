"""A colour for each method, the same in every chart."""

# Okabe and Ito's colours, which readers with colour blindness can tell apart, and four more.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777"),
    *("#332288", "#882255", "#999933", "#88ccbb"),
)


def colour(row: int) -> str:
    return _COLOURS[row % len(_COLOURS)]
