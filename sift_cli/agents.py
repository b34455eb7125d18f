"""The upgrade of the shell prefix that release 0.1.0 installed.

That script imports `sift_cli.agents.prefix`, and runs without sift if it can't. The import rewrites it.
"""

import sys

from sift_cli.hosts import upgrade

sys.modules[f"{__name__}.prefix"] = upgrade
