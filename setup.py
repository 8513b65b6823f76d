"""The names under which the folders are installed; docs/architecture.md says why they differ.

All other metadata is in pyproject.toml.
"""

from setuptools import find_packages, setup

FOLDERS = {
    "coref_lib": "coref_lib",
    "coref_configs": "configs",
    "coref_pipelines": "pipelines",
    "coref_schemas": "schemas",
}

setup(
    package_dir=FOLDERS,
    packages=[
        *FOLDERS,
        *(f"{name}.{inner}" for name, folder in FOLDERS.items() for inner in find_packages(folder)),
    ],
)
