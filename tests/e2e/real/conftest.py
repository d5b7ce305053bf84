import pytest

pytest.register_assert_rewrite("gitea", "mirror", "wordpress")

from gitea import gitea  # noqa: E402, F401
from wordpress import wordpress  # noqa: E402, F401
