"""Argilla's server, for an OpenSearch that lacks the k-NN plug-in and so refuses any mention of it."""

from argilla_server import app
from argilla_server.search_engine.opensearch import OpenSearchEngine

__all__ = ["app"]

_stock_settings = OpenSearchEngine._configure_index_settings
OpenSearchEngine._configure_index_settings = lambda engine: {
    name: value for name, value in _stock_settings(engine).items() if name != "index.knn"
}
