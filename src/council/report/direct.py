from council.report.verdict import Verdict


class DirectVerdict(Verdict):
    pass
