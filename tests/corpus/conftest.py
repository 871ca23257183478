import pytest

from tests.corpus.news_site import serving


@pytest.fixture
def site():
    with serving() as server:
        yield server


@pytest.fixture
def stop_after(monkeypatch):
    """Make the next stage die as a kill would: with a shard on disk whose receipt is not."""
    from sparta.runtime.jobs import Job

    def arm(parts):
        complete = Job.complete

        def complete_or_die(job, index, *rest):
            if index == parts:
                monkeypatch.setattr(Job, "complete", complete)
                raise KeyboardInterrupt
            complete(job, index, *rest)

        monkeypatch.setattr(Job, "complete", complete_or_die)
        return pytest.raises(KeyboardInterrupt)

    return arm
