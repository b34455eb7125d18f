"""Run in the root of the source tree, this writes the man page and the completions."""

import sys
from pathlib import Path

from sift_cli.cli.manual.generated import generated_files

if not Path("sift_cli/cli/manual").is_dir():
    sys.exit("run this in the root of sift's source tree")
for name, text in generated_files().items():
    Path(name).write_text(text, encoding="utf-8", newline="\n")
    print(f"wrote {name}")
