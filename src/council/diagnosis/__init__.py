"""From many findings to one diagnosis: a small scene that shows the fault, and its line.

- `explain` picks the finding that says most, and has `shrink` make its scene small.
- `search` looks for one edit of the source that makes the checks pass.
- `repairs` lists the edits, from what `values` saw the code compute and what is in `scope`.
  `fitting` adds those that correct a number.
- `rebuild` runs an edit at next to no cost, and `meter` counts that cost.
- `screen` scores an edit on a few steps, in the order of the `agenda`, and `ranking` sorts them.
- The best face the `gates`, and then `confirmation`. `bypass` tells which only switch code off.
- `listing` shows an edit on the lines of the file as it now is.

`records` holds the results, and `trees` the one way to name a place in a file.
"""
