"""`coref_pipelines.text_transforms` under its other public name.

This folder has no `__init__.py`, so that it never hides a user's own `pipelines/`.
"""

import sys

from coref_pipelines import text_transforms

sys.modules[__name__] = text_transforms
