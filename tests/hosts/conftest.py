"""These tests need the real hosts, which `.ci/hosts` installs and isolates."""

import os

collect_ignore_glob = [] if os.environ.get("SIFT_HOSTS_DIR") else ["test_*.py"]
