"""No format of its own yet: the line-based view."""

from sift_cli.core.detect import Sample
from sift_cli.formats.lines import plan as plan


def recognise(sample: Sample) -> bool:
    return False
