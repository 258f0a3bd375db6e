import pytest
from jsonschema import Draft202012Validator

from retrieval.catalogue.reading import read_catalogue
from retrieval.search.index import ToolIndex


@pytest.fixture(scope="session")
def index(tools, embedder):
    """With the real model, since these tests are about what it finds."""
    return ToolIndex.build(list(tools.values()), embedder)


@pytest.fixture
def read(save):
    def read(document, name="tools.json", **options):
        catalogue = read_catalogue([save(name, document)], **options)
        for tool in catalogue.tools:
            Draft202012Validator.check_schema(tool.parameters)
        return catalogue

    return read
