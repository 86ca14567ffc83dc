import numpy as np
from published import assert_reproduces, example

from council.stats.ballots import Ballots
from council.stats.bland_altman import bland_altman, method_agreement
from council.stats.convergence import convergence
from council.stats.error_study import study_errors
from council.stats.kappa import cohen_kappa
from council.stats.mandel import mandel
from council.stats.panel import panel
from council.stats.youden import youden

SIZES = "non-constant raters, mean phi, Kish, k/lambda_max, participation ratio"


def sizes(d):
    return [d.k, d.mean_phi, d.n_eff, d.n_eff_eigen, d.participation]


def test_bland_and_altman_1986():
    data = example("ba_1986_pefr")
    first = data[data.replicate == 1].pivot(index="subject", columns="method", values="value")
    two, usual = (
        bland_altman(first.Wright, first.Mini, multiplier=m, formula="1986") for m in (2, 1.96)
    )
    (later,), (both,) = method_agreement(data[data.replicate == 1]), method_agreement(data)
    figures = {
        "bias, SD": [two.bias, two.sd],
        "limits, 2 SD": two.limits,
        "bias CI": two.bias_interval,
        "SE of a limit": two.limit_se,
        "2 SD limit CIs": two.lower_interval + two.upper_interval,
        "limits, 1.96 SD": usual.limits,
        "1.96 SD limit CIs, sqrt(3/n)": usual.lower_interval + usual.upper_interval,
        "1.96 SD limit CIs, 1999 formula": later.lower_interval + later.upper_interval,
        "within-subject SD Wright, Mini": both.within_sd,
    }
    assert_reproduces("ba_1986_pefr", figures)


def by_lab(materials):
    return {f"{s} by lab, material {m.name}": getattr(m, s) for m in materials for s in "hk"}


def test_astm_e691_glucose():
    a, _, c, d, e = materials = mandel(example("mandel_e691_glucose"))
    figures = {
        "m for A,D,E": [m.mean for m in (a, d, e)],
        "sx for A,D,E": [m.sd_of_means for m in (a, d, e)],
        "s_r for A,D,E": [m.repeatability for m in (a, d, e)],
        "s_R for D,E": [m.reproducibility for m in (d, e)],
        "h critical p=8 alpha=0.005": a.critical[0].h,
        "k critical p=8 n=3 alpha=0.005": a.critical[0].k,
        "cell SDs, material E": e.sds,
        "labs over k critical in C,E": [int(lab) for lab in c.beyond_k + e.beyond_k],
        "m for A..E": [m.mean for m in materials],
        "s_r for A..E": [m.repeatability for m in materials],
        "s_R for A..E": [m.reproducibility for m in materials],
    }
    assert_reproduces("mandel_e691_glucose", figures | by_lab(materials))


def test_iso_5725_coal_with_unequal_cells():
    materials = mandel(example("mandel_iso5725_coal_unbalanced"))
    figures = {
        "m": [m.mean for m in materials],
        "s_r": [m.repeatability for m in materials],
        "s_R": [m.reproducibility for m in materials],
        "-min h": [-min(m.h) for m in materials],
        "max h": [max(m.h) for m in materials],
        "Cochran C = max k^2/p": [max(m.k) ** 2 / len(m.k) for m in materials],
    }
    other_convention = ["h centred on the replicate-weighted mean"]
    assert_reproduces(
        "mandel_iso5725_coal_unbalanced", figures | by_lab(materials), except_for=other_convention
    )


def test_youden_of_berthouex_and_brown():
    data = example("youden_berthouex")
    y = youden(data.x, data.y, data.lab)
    figures = {
        "s_random, s_total, s_systematic, F": [y.random_sd, y.total_sd, y.systematic_sd, y.f],
        "mean x": y.centre[0],
        "s_random": y.random_sd,
        "radius t(7)*s": y.radius_t,
    }
    assert_reproduces("youden_berthouex", figures)


def studies(name):
    return {series: convergence(g.h, g.value) for series, g in example(name).groupby("series")}


def test_celik_2008():
    found = studies("gci_celik_2008")
    figures = {
        f"{name}: p, extrapolate, e_a %, GCI %": [
            *(s.order, s.extrapolated, 100 * s.relative_change, 100 * s.gci)
        ]
        for name, s in found.items()
    }
    for name in ("monotonic", "oscillatory"):
        figures[f"{name}: e_ext %"] = 100 * found[name].extrapolated_error
    assert_reproduces("gci_celik_2008", figures)
    assert found["oscillatory"].kind == "oscillating"


def test_nasa_tutorial():
    s = studies("gci_nasa_tutorial")["recovery"]
    figures = {
        "p, extrapolate": [s.order, s.extrapolated],
        "GCI12 %, GCI23 %": [100 * s.gci, 100 * s.gci_coarse],
        "GCI23/(r^p GCI12)": s.gci_coarse / (2**s.order * s.gci),
    }
    assert_reproduces("gci_nasa_tutorial", figures)


def test_turbulence_modeling_resource():
    figures = {
        f"{name}: p, e_a %, e_ext %, GCI %": [
            *(s.order, 100 * s.relative_change, 100 * s.extrapolated_error, 100 * s.gci)
        ]
        for name, s in studies("gci_tmr_flatplate").items()
    }
    assert_reproduces("gci_tmr_flatplate", figures)


def test_kappa_paradoxes_of_feinstein_and_cicchetti():
    figures = {}
    for name, table in example("kappa_feinstein_cicchetti").groupby("table"):
        k = cohen_kappa(table["count"].to_numpy().reshape(2, 2))
        figures[f"{name}: po, pe, kappa"] = [k.agreement, k.chance, k.kappa]
        figures[f"{name}: signed PI, signed BI, PABAK"] = [
            k.prevalence_index,
            k.bias_index,
            k.pabak,
        ]
        if name in ("balanced", "skewed"):
            figures[f"{name}: |PI|, PABAK"] = [abs(k.prevalence_index), k.pabak]
    assert_reproduces("kappa_feinstein_cicchetti", figures)


def test_fleiss_1971():
    votes = example("kappa_fleiss_1971").set_axis(["item", "rater", "label"], axis=1)
    kappa = panel(Ballots.from_long(votes)).fleiss.kappa
    assert_reproduces("kappa_fleiss_1971", {"Fleiss kappa": kappa})


def test_bluebirds():
    p = panel(Ballots.from_long(example("panel_bluebirds")))
    figures = {
        "items, raters, votes": [p.items, len(p.raters), p.votes],
        "majority accuracy (ties half)": p.accuracy,
        f"all: {SIZES}": sizes(p.pooled.dependence),
        **{f"gold={c}: {SIZES}": sizes(study.dependence) for c, study in p.by_class.items()},
        "independent-vote accuracy pooled, by gold class; best single rater": [
            1 - p.pooled.null.majority.independent,
            1 - p.pooled.stratified_null.majority.independent,
            p.pooled.accuracy.best_first[0],
        ],
    }
    assert_reproduces("panel_bluebirds", figures)


def test_a_million_tests_of_48_programs():
    failures = example("panel_nversion_2026")
    errors = np.zeros((1_000_000, 48), dtype=bool)
    errors[failures.failed_test, failures.version] = True
    study = study_errors(errors)
    test, counts = study.null.coincidence, [member.errors.count for member in study.members]
    figures = {
        "K, expected K, z": [test.observed, test.expected, test.z],
        "versions never failing, worst count": [counts.count(0), max(counts)],
        f"all: {SIZES}": sizes(study.dependence),
    }
    assert_reproduces("panel_nversion_2026", figures)
