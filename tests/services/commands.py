"""One of toolhone's own servers, started as a user starts it."""

import re
import subprocess
from contextlib import contextmanager

import httpx


@contextmanager
def serving(arguments, **options):
    """Run a command that serves on a free port, and yield a client for the address that it prints."""
    with subprocess.Popen(
        [*arguments, "--port", "0"], stderr=subprocess.PIPE, text=True, **options
    ) as server:
        try:
            printed = ""
            while not (address := re.search(r"http://127.0.0.1:\d+", printed)):
                line = server.stderr.readline()
                assert line, printed
                printed += line
            with httpx.Client(
                base_url=address[0], timeout=120, trust_env=False, follow_redirects=True
            ) as client:
                yield client
        finally:
            server.terminate()
