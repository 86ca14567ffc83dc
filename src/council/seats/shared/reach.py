"""How long and how large the seats' scenes get. Reports name what lies beyond as unchecked."""

LONG_WAIT = {"standard": 17_000, "thorough": 70_000}  # steps: past 2¹⁴ and 2¹⁶
MOST_NODES = 300
