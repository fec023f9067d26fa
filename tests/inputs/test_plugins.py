import pytest

from stacko.errors import MissingExtraError
from stacko.inputs.plugins import require_extra


def test_a_missing_extra_gives_the_install_line():
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[dask\]"'):
        require_extra("a_module_that_is_not_installed", "dask")
