import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from command_line import rnamarkov

import rnastructure_markov as rm
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.datasets.weeks import _download, is_weeks_set
from rnastructure_markov.folding.nesting import nested_by_energy


@pytest.fixture
def serve(monkeypatch):
    """Serve a folder on the loopback address; return its URL and the list of paths asked for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers, asked = [], []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def log_error(self, *_):
            pass

    def start(folder):
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}", asked

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def fetch(url, folder):
    places = ("--cache", folder / "cache", "-o", folder / "weeks")
    return rnamarkov("data", "fetch", "weeks", "--base-url", url, *places)


def test_the_fetched_set_is_the_reference_one_and_is_cached(shared, serve, tmp_path):
    url, asked = serve(shared / "data/weeks-source")
    outcome = fetch(url, tmp_path)
    assert (outcome.status, outcome.out) == (0, f"{tmp_path / 'weeks'}\n")
    assert "non-commercial" in outcome.err

    fetched, expected = load_dataset(tmp_path / "weeks"), load_dataset(shared / "data/weeks")
    assert is_weeks_set(fetched)
    assert not is_weeks_set(fetched.without("tRNA"))
    for ours, theirs in zip(fetched, expected, strict=True):
        assert ours.reactivities.tobytes() == theirs.reactivities.tobytes()
        for field in ("name", "family", "sequence", "reference", "nested"):
            assert getattr(ours, field) == getattr(theirs, field), (ours.name, field)
        least = rm.evaluate(ours.sequence, nested_by_energy(ours.sequence, ours.reference))
        assert rm.evaluate(ours.sequence, ours.nested) == least

    # The first release's cache has no record, and is known by having these very bytes.
    saved = b"".join(path.read_bytes() for path in sorted((tmp_path / "weeks").rglob("[!.]*.*")))
    assert hashlib.sha256(saved).hexdigest().startswith("429b4e7105e2ad66")

    assert fetch(url, tmp_path).status == 0
    assert len(asked) == 40


@pytest.mark.parametrize(("present", "message"), [(True, "SHA256"), (False, "404")])
def test_a_changed_or_missing_file_is_refused(serve, tmp_path, present, message):
    (folder := tmp_path / "Data/ct_sequence_file").mkdir(parents=True)
    if present:
        (folder / "5S_rRNA_ecoli.ct").write_text("something else")
    outcome = fetch(serve(tmp_path)[0], tmp_path)
    assert outcome.status == 2
    assert "5S_rRNA_ecoli.ct could not be fetched" in outcome.err
    assert message in outcome.err
    assert not (tmp_path / "weeks").exists()


def test_a_download_that_meets_a_503_is_tried_again(serve, tmp_path, monkeypatch):
    (tmp_path / "file").write_bytes(b"content")
    answer, failures = SimpleHTTPRequestHandler.do_GET, [503]
    monkeypatch.setattr(
        SimpleHTTPRequestHandler,
        "do_GET",
        lambda self: self.send_error(failures.pop()) if failures else answer(self),
    )
    url, asked = serve(tmp_path)
    checksum = hashlib.sha256(b"content").hexdigest()
    assert _download(url, "file", checksum, tmp_path / "cache").read_bytes() == b"content"
    assert asked == ["/file"] * 2
