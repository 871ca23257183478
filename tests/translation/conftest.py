import pytest

from tests.translation.tiny_translators import build_aligner, build_argos_package


@pytest.fixture(scope="session")
def package(tmp_path_factory, installed):
    return build_argos_package(tmp_path_factory.mktemp("argos"), "es")


@pytest.fixture(scope="session")
def aligner(tmp_path_factory):
    return build_aligner(tmp_path_factory.mktemp("aligner"))
