"""The verdict that `council.check` returns, as a test, a prompt and a notebook show it."""

from __future__ import annotations

from council.report import account
from council.report.plain import what_is_wrong
from council.report.verdict import Verdict
from council.words import printable


class DirectVerdict(Verdict):
    """It is true for a pass, so that a test can assert it."""

    def __bool__(self) -> bool:
        return self.outcome == "pass"

    def __repr__(self) -> str:
        """One line, since pytest shows no more."""
        fault = account.fault(self)
        reason = ""
        if fault:
            reason = fault.check.message
        elif self.outcome == "inconclusive" and self.doubts():
            _, check = self.doubts()[0]
            reason = check.message
        return printable(f"<{self.solver} {account.headline(self)}. {reason}".strip() + ">")

    def __str__(self) -> str:
        lines = [f"{self.solver} {account.headline(self)}."]
        for line in what_is_wrong(self):
            lines.append(f"\n{line.text}" if line.kind == "heading" else f"  {line.text}")
        return printable("\n".join(lines))

    def require_pass(self) -> None:
        """Raise an `AssertionError` that tells the whole diagnosis, unless it is a pass."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(str(self))

    def _repr_html_(self) -> str:
        from council.report.render import render

        return render("notebook.html", verdict=self)
