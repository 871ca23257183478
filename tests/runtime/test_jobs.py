import pytest

from sparta.errors import InputError
from sparta.runtime.jobs import open_job


def run(folder, settings=None, files=(), parts=3, stop=None):
    done = []
    with open_job(folder / "job.json", "count", settings or {"size": 1}, files) as job:
        for index, part in job.pending(range(parts)):
            if index == stop:
                return done
            done.append(index)
            job.complete(index, {"n": part})
        if job.wait_for_others():
            job.finish({"sum": sum(receipt["n"] for receipt in job.receipts())})
    return done, job.result


def test_each_part_is_done_once_over_all_runs(tmp_path):
    assert run(tmp_path, stop=2) == [0, 1]
    assert run(tmp_path) == ([2], {"sum": 3})
    assert run(tmp_path) == ([], {"sum": 3})


def test_other_settings_or_input_are_never_mixed_in(tmp_path):
    (source := tmp_path / "input").write_text("a")
    run(tmp_path / "out", files=[source], stop=1)
    with pytest.raises(InputError, match="size = 1, not 2"):
        run(tmp_path / "out", {"size": 2}, [source])
    source.write_text("b")
    with pytest.raises(InputError, match="other input files"):
        run(tmp_path / "out", files=[source])


def test_a_job_that_did_nothing_can_start_over(tmp_path):
    run(tmp_path, stop=0)
    assert run(tmp_path, {"size": 2}) == ([0, 1, 2], {"sum": 3})


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="already holds other files"):
        run(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_two_commands_cannot_share_a_folder(tmp_path):
    with open_job(tmp_path / "job.json", "count", {"size": 1}, ()):
        record = (tmp_path / "job.json").read_bytes()
        with pytest.raises(InputError, match="Another command"):
            run(tmp_path, {"size": 2})
        assert (tmp_path / "job.json").read_bytes() == record


def test_a_process_that_falls_behind_a_finished_job_redoes_nothing(tmp_path, monkeypatch):
    run(tmp_path, stop=2)
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "1")
    with open_job(tmp_path / "job.json", "count", {"size": 1}, ()) as late:
        monkeypatch.setenv("RANK", "0")
        assert run(tmp_path) == ([2], {"sum": 3})
        assert list(late.pending(range(3))) == []
        assert (late.wait_for_others(), late.result) == (False, {"sum": 3})
