import os
import shutil
from pathlib import Path

import pytest
from adapters import card, write

from council.errors import InputError
from council.transports.build import build, program_files, source_files


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_string_goes_to_the_shell_and_a_list_does_not():
    assert build(card(command="x", build="echo a && echo b >&2")) == "a\nb\n"
    assert build(card(command="x", build=["echo", "a && $HOME"])) == "a && $HOME\n"


def test_a_failed_build_shows_its_output():
    with pytest.raises(InputError, match=r"status 3:\nline 7: oops"):
        build(card(command="x", build="echo line 7: oops >&2; exit 3"))
    with pytest.raises(InputError, match=r"did not make mine\.so"):
        build(card(library="mine.so", build="true"))


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_make_rebuilds_from_a_source_with_an_older_date():
    write("Makefile", "out: in\n\tcp in out\n")
    for text in ("first", "second"):
        write("in", text)
        os.utime("in", (1000, 1000))
        build(card(library="out", build="make"))
    assert Path("out").read_text() == "second"


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize("newer", ["default", "edited"])
def test_make_regenerates_text_only_where_the_users_own_make_would(newer):
    write("Makefile", "out: edited\n\tcp edited out\nedited: default\n\tcp default edited\n")
    for name in ("default", "edited"):
        write(name, name)
        os.utime(name, (2000, 2000) if name == newer else (1000, 1000))
    build(card(library="out", build="make", sources=["Makefile", "default"]))
    assert Path("out").read_text() == newer


def test_sources_expand_patterns_and_folders():
    names = ["a[1].c", "inc/deep/b.h", "src/c.c"]
    for name in [*names, "src/notes.txt", "inc/__pycache__/d.pyc"]:
        write(name, "")
    found = source_files(card(command="x", sources=["src/*.c", "inc", "a[1].c"]))
    assert found == [Path(name) for name in names]
    with pytest.raises(InputError, match=r"lists \*\.rs, but no file"):
        source_files(card(command="x", sources=["*.rs"]))


@pytest.mark.parametrize("source", [".", "*", "**/*.*"])
def test_sources_leave_out_what_the_council_and_tools_write(source):
    for name in ("a.c", "results/store/a.json", ".snakemake/log.txt", "env/pyvenv.cfg", ".git/a.b"):
        write(name, "")
    assert source_files(card(command="x", sources=[source])) == [Path("a.c")]


def test_a_commands_files_are_those_that_it_names():
    write("run.sh", "")
    found = program_files(card(command=["sh", "run.sh", "--fast", "x" * 5000]))
    assert found == [Path("run.sh")]
