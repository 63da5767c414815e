import atexit
import json
import os
import sys
import tempfile
from types import SimpleNamespace

import pytest
from hypothesis import settings

# Blender reads this once, as bpy is imported; no test may touch a real profile.
_PROFILE = tempfile.TemporaryDirectory(prefix="choreoscope-profile-")
os.environ["BLENDER_USER_RESOURCES"] = _PROFILE.name

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")


_status = []


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """A file stays on one core, and so does a folder with fixtures of its own, so that they are made once."""
    from xdist.scheduler import LoadFileScheduling

    class Scheduling(LoadFileScheduling):
        def _split_scope(self, nodeid):
            file = config.rootpath / super()._split_scope(nodeid)
            shares_fixtures = file.parent.name != "tests" and file.with_name("conftest.py").exists()
            return str(file.parent if shares_fixtures else file)

    return Scheduling(config, log)


def pytest_sessionfinish(exitstatus):
    _status.append(int(exitstatus))


@pytest.hookimpl(trylast=True)
def pytest_unconfigure():
    """The bpy 4.5 wheel waits for ever at exit if anything still refers to it, as pytest's own records can."""
    if _status and "bpy" in sys.modules:
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(_status[0])


@pytest.fixture(scope="session")
def addon():
    import choreoscope

    choreoscope.register()
    yield
    choreoscope.unregister()


@pytest.fixture
def scene(addon, tmp_path, monkeypatch):
    """Blender's startup file, with the add-on on and the default studio under `tmp_path`."""
    from in_blender import new_scene

    return new_scene(tmp_path, monkeypatch)


@pytest.fixture(scope="session")
def mannequin(addon, tmp_path_factory):
    """Pictures of the mannequin dancing, from which `filming` makes videos."""
    from filming import render_mannequin

    return render_mannequin(tmp_path_factory.mktemp("mannequin"))


@pytest.fixture(scope="session")
def dance_video(mannequin, tmp_path_factory):
    """A tracked video of `mannequin.take`. To change it, copy it together with its `kept_file`."""
    from filming import write_video

    from choreoscope import load_take

    load_take(path := write_video(tmp_path_factory.mktemp("video") / "dance.mp4", mannequin.alone()))
    return path


@pytest.fixture
def cli(capsys):
    """Runs a command in this process. `rows` is its output as JSON, when --json is among the words."""
    from choreoscope.cli.main import main

    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(
            status=status, out=out, err=err, rows=json.loads(out) if "--json" in words and out else None
        )

    return run


@pytest.fixture(params=["ja", "zh"])
def spoken(request, monkeypatch):
    """Each language but English in turn, as the one that the add-on speaks."""
    monkeypatch.setattr("choreoscope.addon.language._chosen", request.param)
    return request.param
