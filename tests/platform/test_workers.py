import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lemmacheck.checks.workers import Failed, Pool

FAULTS = {
    "out of time": lambda: sum(range(10**15)),
    "out of memory": lambda: bytearray(1 << 30),
    "crashed (SIGKILL)": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "crashed (status 7)": lambda: os._exit(7),
    "ZeroDivisionError": lambda: 1 / 0,
    "pickle": lambda: lambda: 0,
}


def alive(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and " Z " not in stat.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_reported_and_the_next_task_runs(cause):
    with Pool(lambda name: FAULTS.get(name, lambda: "fine")(), memory=200 << 20) as pool:
        pool.submit("bad", (cause,), 0.3 if cause == "out of time" else 60)
        pool.submit("good", ("",), 60)
        bad, good = pool.collect(), pool.collect()
    assert isinstance(bad.answer, Failed) and cause in bad.answer.cause
    assert good.answer == "fine"


def test_workers_are_reused_and_then_ended():
    with Pool(os.getpid, jobs=2) as pool:
        for key in range(20):
            pool.submit(key, (), 60)
        pids = {pool.collect().answer for _ in range(20)}
    assert len(pids) == 2
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_worker(tmp_path, stop):
    (tmp_path / "slow.py").write_text(
        "import os, signal, sys\n"
        "from lemmacheck import Paper\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "paper = Paper('slow')\n"
        "paper.result('slow', 'x <= 1')\n"
        "@paper.counterexample('slow', instance='', exact={'x': 2})\n"
        "def spin():\n"
        "    print(os.getpid(), file=sys.stderr, flush=True)\n"
        "    sum(range(10**15))\n"
    )
    command = [sys.executable, "-m", "lemmacheck", "check", tmp_path / "slow.py"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        worker = int(process.stderr.readline())
        assert alive(worker)
        process.send_signal(stop)
        assert process.wait(60) == 128 + stop
        assert not alive(worker)
        assert process.stderr.read() == ""
