from sift_cli.core.detect import Sample
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source


def recognise(sample: Sample) -> bool:
    return False


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats import lines

    return lines.plan(source, job)
