import itertools
import json

import pytest

pytest.register_assert_rewrite("harness")

from harness import Result, messages, pnsim, settings  # noqa: E402


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With more than three ranks, a small machine spends most of a case waiting for them."""
    for item in items:
        if hasattr(item, "callspec") and item.callspec.params.get("ranks", 1) > 3:
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def config_file(tmp_path):
    """Gives a config's path; a dict is first written beside the test's other files."""
    numbers = itertools.count()

    def config_file(config):
        if not isinstance(config, dict):
            return config
        path = tmp_path / f"config{next(numbers)}.yaml"
        path.write_text(json.dumps(config, indent=1, default=str))
        return path
    return config_file


@pytest.fixture
def train(tmp_path, config_file):
    """train(config, {"seed": 2}, ranks=3) runs to the end and gives the Result."""
    numbers = itertools.count()

    def train(config, keys=None, **options):
        path = tmp_path / f"run{next(numbers)}.h5"
        done = pnsim("run", config_file(config), "-o", path, *settings(keys), **options)
        return Result(path, done.stderr)
    return train


@pytest.fixture
def estimate(config_file):
    """estimate(config, {"seed": 2}, ...) gives the summary. Later keys replace earlier ones."""
    def estimate(config, *keys):
        merged = {key: value for each in keys for key, value in (each or {}).items()}
        done = pnsim("estimate", config_file(config), "--json", *settings(merged))
        return json.loads(done.stdout)
    return estimate


@pytest.fixture
def refusal(tmp_path, config_file):
    """Gives the one message of a run that is refused, and leaves no file."""
    def refusal(config, keys=None, status=2, **options):
        path = tmp_path / "refused.h5"
        done = pnsim("run", config_file(config), "-o", path, *settings(keys), status=status,
                     **options)
        assert list(tmp_path.glob("refused.h5*")) == []
        [message] = messages(done)
        return message
    return refusal
