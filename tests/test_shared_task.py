import csv
import io
import json
import os
import subprocess
import sys
import time

import pytest

from tests import toy
from tests.support import (
    COMMAND,
    FORMAT_1_PACK,
    REPOSITORY,
    SHARED,
    needs_shared,
    pipeline,
    run,
    succeed,
)
from udpipe_swap import UdpipeSwapError
from udpipe_swap.corpus.tables import as_tsv, read_table
from udpipe_swap.corpus.treebanks import listed_treebanks, table_path
from udpipe_swap.shared_task import release
from udpipe_swap.shared_task.report import published_las
from udpipe_swap.system.cluster import connect


def make_release(folder, treebanks):
    for code, splits in treebanks.items():
        (folder / f"UD_{code}").mkdir(parents=True)
        for split, text in splits.items():
            (folder / f"UD_{code}" / f"{code}-ud-{split}.conllu").write_text(text)
    return folder


def results(folder):
    return {
        (row["treebank"], row["encoder"]): row
        for _, row in read_table(folder / "results.tsv", ["LAS"])
    }


def test_the_table_lists_the_2018_test_sets_and_only_known_relatives():
    listed = listed_treebanks()
    assert len(published_las()) == 82 and published_las().keys() <= listed.keys()
    assert {
        code for treebank in listed.values() for code in treebank.train_on.split()
    } <= listed.keys()


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8-sig", "\t"), ("utf-16", "\t"), ("cp1252", ";")]
)
def test_the_table_survives_a_spreadsheet(tmp_path, encoding, delimiter):
    rows = [[*line.split("\t"), ""] for line in table_path().read_text().splitlines()]
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows([*rows, [""] * 10])
    (tmp_path / "saved").write_bytes(saved.getvalue().encode(encoding))
    assert listed_treebanks(tmp_path / "saved") == listed_treebanks()


def test_text_in_a_table_is_no_formula():
    assert as_tsv([{"a": "=1+1\tx", "b": -1.0}], ["a", "b"]) == "a\tb\n'=1+1 x\t-1.00\n"


@needs_shared
def test_what_each_2018_treebank_is_trained_on():
    sources = release.find_sources(SHARED / "data/ud-2.2", listed_treebanks())
    plans = {code: release.plan_for(code, sources) for code in sources}
    assert [path.name for path in plans["sv_lines"].files] == ["sv_lines-ud-train.conllu"]
    assert [path.name[:2] for path in plans["kk_ktb"].files] == ["kk", "tr"]
    assert (plans["sv_pud"].name, plans["fo_oft"].name) == ("sv_talbanken", "sv_lines")
    assert len(plans["hsb_ufal"].mixed) > 10 and plans["la_perseus"].dev is None
    assert plans["zh_gsd"].note == "trained on its dev file"


def test_a_run_scores_what_it_can_and_redoes_only_what_changed(toy_folder, tmp_path):
    test, blanked = toy.treebank(15, seed=2), "1\t_\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
    ud = make_release(
        tmp_path / "ud",
        {
            "en_ewt": {"train": toy.treebank(150), "test": test},
            "en_pud": {"test": test},
            "xx_broken": {"train": toy.treebank(5).replace("\t0\troot", "\t1\troot"), "test": test},
            "xx_blanked": {"train": blanked, "test": blanked},
        },
    )
    out = tmp_path / "out put"
    command = [REPOSITORY / "run_all.sh", ud, out, "--config", toy_folder / "recipe.toml"]
    command += ["--encoder", "char", "--workers", "2"]
    environment = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 1 and "failed: xx_broken" in done.stderr, done.stderr
    las = {code: float(row["LAS"]) for (code, _), row in results(out).items()}
    assert las["en_ewt"] == las["en_pud"] > 90 and las["xx_broken"] == 0 and len(las) == 3
    assert f"{sum(las.values()) / 3:.1f}"[:3] in done.stdout
    for expected in ("xx_blanked, because its words are blanked", "absent: af_afribooms", "77.56"):
        assert expected in done.stdout
    assert "cycle" in (out / "logs/xx_broken.log").read_text()
    assert (out / "report.md").read_text().strip() == done.stdout.strip() and (
        out / "las.svg"
    ).exists()

    def written():
        return [
            (out / f"outputs/{code}/char.conllu").stat().st_mtime_ns
            for code in ("en_ewt", "en_pud")
        ]

    before = written()
    (ud / "UD_en_pud/en_pud-ud-test.txt").write_text(
        "\n".join(s[9:] for s in test.split("\n") if "# text" in s)
    )
    subprocess.run(
        [*command, "--treebanks", "en_ewt,en_pud"], check=True, capture_output=True, env=environment
    )
    assert [old == new for old, new in zip(before, written(), strict=True)] == [True, False]
    assert (out / "logs/en_ewt.log").read_text().count("char-parser: done") == 1


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers, on loopback."""
    from distributed import Client

    dask, file = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = [
        "--host",
        "127.0.0.1",
        "--scheduler-file",
        file,
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    processes = [
        subprocess.Popen([*dask, *c, *local], stderr=subprocess.DEVNULL, cwd=tmp_path)
        for c in commands
    ]
    try:
        with Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_worker_killed_in_the_middle_of_a_job_loses_nothing(cluster, toy_folder, tmp_path):
    (address, workers), out = cluster, tmp_path / "out"
    splits = {"train": toy.treebank(150), "test": toy.treebank(15, seed=2)}
    ud = make_release(tmp_path / "ud", {"xx_one": splits, "xx_two": splits})
    options = [
        "--config",
        toy_folder / "recipe.toml",
        "--encoder",
        "char",
        "--stages",
        "parser,native-tokenizer",
    ]
    with subprocess.Popen(
        [*COMMAND, "run-all", ud, out, "--scheduler", address, *options]
    ) as process:
        while len(list(out.glob("packs/*.training/char-parser"))) < 2 and process.poll() is None:
            time.sleep(0.05)
        workers[0].kill()
    assert process.returncode == 0
    first, second = (float(row["LAS"]) for row in results(out).values())
    assert first == second > 90


def test_files_are_parsed_on_a_cluster_and_a_bad_one_stops_no_other(cluster, tmp_path):
    (address, workers), texts = (
        cluster,
        {f"{n}.txt": f"The {noun} arrived." for n, noun in enumerate(toy.NOUNS)},
    )
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "bad.txt").write_bytes(b"%PDF-1.4")
    options = [
        "parse",
        "--model",
        FORMAT_1_PACK,
        "--fast",
        "--scheduler",
        address,
        "-o",
        "out/{}.conllu",
    ]
    with subprocess.Popen(
        [*COMMAND, *options, "bad.txt", *texts], cwd=tmp_path, stderr=subprocess.PIPE
    ) as process:
        while not list(tmp_path.glob("out/*.conllu")) and process.poll() is None:
            time.sleep(0.01)
        workers[0].kill()
        assert b"bad.txt: this is a PDF" in process.stderr.read()
    assert process.returncode == 1
    for name, text in texts.items():
        expected = pipeline("fast", FORMAT_1_PACK)(text).to_conllu()
        assert (tmp_path / "out" / name).with_suffix(".conllu").read_text() == expected
    assert run(*options[:-2], "0.txt", cwd=tmp_path).returncode == 2


def test_wrong_calls_start_nothing(tmp_path):
    ud = make_release(tmp_path / "ud", {"xx_one": {"test": toy.treebank(1)}})
    assert "no treebank here" in run("run-all", tmp_path / "nowhere", tmp_path / "out").stderr
    for options in (("--treebanks", "xx_two"), ("--encoder", "bert")):
        assert run("run-all", ud, tmp_path / "out", *options).returncode == 2
    assert not (tmp_path / "out").exists()
    assert "--teacher" in succeed("run-all", "--help").stdout


def test_a_stand_in_is_the_languages_largest_treebank_or_else_multi(tmp_path):
    sizes = {
        "cs_cac-ud-train": 2000,
        "cs_pdtc-ud-train": 3000,
        "cs_pud-ud-test": 5,
        "sw_x-ud-test": 5,
    }
    for name, size in sizes.items():
        (tmp_path / f"{name}.conllu").write_text(toy.treebank(size, 0))
    sources = release.find_sources(tmp_path, listed_treebanks())
    assert release.plan_for("cs_pud", sources, "multi").name == "cs_pdtc"
    assert [release.plan_for("sw_x", sources, pack).name for pack in (None, "multi")] == [
        "mixed",
        "multi",
    ]


@pytest.mark.slow
def test_a_lost_scheduler_is_one_message():
    with pytest.raises(UdpipeSwapError, match=r"scheduler .* was lost"), connect(None) as client:
        future = client.submit(time.sleep, 5)
        client.cluster.sync(client.cluster.scheduler.close)
        future.result()
