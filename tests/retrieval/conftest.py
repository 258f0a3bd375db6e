import pytest
from jsonschema import Draft202012Validator

from retrieval.catalogue.reading import read_catalogue


@pytest.fixture
def read(save):
    def read(document, name="tools.json", **options):
        catalogue = read_catalogue([save(name, document)], **options)
        for tool in catalogue.tools:
            Draft202012Validator.check_schema(tool.parameters)
        return catalogue

    return read
