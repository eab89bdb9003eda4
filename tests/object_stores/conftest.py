import os
import re
import uuid

import pytest

from tests.support.object_stores import BUCKET, Relay, environment, server


class Place:
    """A folder of a test's own. preflight reaches it through `relay`, and the test's writes go straight there."""

    def __init__(self, scheme, port, monkeypatch):
        import obstore

        self.scheme, self._port, self._monkeypatch = scheme, port, monkeypatch
        self.url = f"{scheme}://{BUCKET}/case{uuid.uuid4().int}"
        self._point_at(port)
        self.store = obstore.store.from_url(self.url)
        self.reconnect()

    def reconnect(self):
        self.relay = Relay(self._port)
        self._point_at(self.relay.port)

    def put(self, objects):
        for key, content in objects.items():
            self.store.put(key, content if isinstance(content, bytes) else content.encode(), use_multipart=False)

    def _point_at(self, port):
        for name, value in environment(self.scheme, port).items():
            self._monkeypatch.setenv(name, value)


@pytest.fixture(scope="session", params=["s3", "az"])
def running(request, tmp_path_factory):
    if not os.environ.get("PREFLIGHT_LOOPBACK_ONLY"):
        pytest.skip("Object stores are tested by `make test-object-stores`.")
    with server(request.param, tmp_path_factory.mktemp(request.param)) as port:
        yield request.param, port


@pytest.fixture
def place(running, monkeypatch):
    for name in filter(re.compile("AWS_(?!EC2_METADATA_DISABLED)|AZURE_").match, list(os.environ)):
        monkeypatch.delenv(name)
    place = Place(*running, monkeypatch)
    yield place
    place.relay.close()
