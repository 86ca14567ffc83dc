"""How long and how large the seats' scenes get. Reports name what lies beyond as unchecked."""

LONG_WAIT = {"standard": 66_000, "thorough": 132_000}  # steps: past 2¹⁶ and 2¹⁷
MOST_NODES = 300
