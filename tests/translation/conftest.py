import pytest

from tests.translation.tiny_translators import build_aligner, build_argos_package


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Argos's folder of installed packages, which is kept out of the home folder."""
    home = tmp_path_factory.mktemp("argos-home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(home / name))
        settings = pytest.importorskip("argostranslate.settings")
        (home / "packages").mkdir()
        patch.setattr(settings, "package_dirs", [home / "packages"])
        yield home / "packages"


@pytest.fixture(scope="session")
def package(tmp_path_factory, installed):
    return build_argos_package(tmp_path_factory.mktemp("argos"), "es")


@pytest.fixture(scope="session")
def aligner(tmp_path_factory):
    return build_aligner(tmp_path_factory.mktemp("aligner"))
