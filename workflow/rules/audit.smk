# Reads all labels and votes. Makes each seat's power, and the effective number of seats; or the
# score of the user's own tests.
use rule self_test as audit with:
    wildcard_constraints:
        key=council.keys_of("audit:audit_matrix", "own_tests:score_tests"),
    resources:
        mem_mb=2000,
        runtime=15,


# Reads the labels, and one seat with its votes. Makes that seat's grade.
use rule self_test as referee with:
    wildcard_constraints:
        key=council.keys_of("referee:grade_seat"),
    resources:
        mem_mb=council.memory,
        runtime=60,


# Reads an operating point. Makes the bundled engines' measurements, which solvers share.
use rule self_test as measure_engines with:
    wildcard_constraints:
        key=council.keys_of("engines:measure_engines"),
    resources:
        mem_mb=1000,
        runtime=15,


# Reads those measurements and the solver. Makes Bland–Altman's, Mandel's and Youden's figures.
use rule self_test as compare_engines with:
    wildcard_constraints:
        key=council.keys_of("engines:compare_solver"),
    resources:
        mem_mb=council.memory,
        runtime=15,


# Reads a table in the config. Makes its figures and plots.
use rule self_test as table with:
    wildcard_constraints:
        key=council.keys_of("table:write_table"),
    resources:
        mem_mb=4000,
        runtime=30,
