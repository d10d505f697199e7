"""The descriptions of a run's files, which all its prompts start with, and how much room they take."""

from agents.effects import DescribeFiles, StepFailed, Survey
from agents.machine import Ports
from datamill.models.events import FilesSelected

SMALLEST_SHARE = 1 / 16


def describe_files(ports: Ports, topics: list[str], share: float) -> Survey:
    survey = ports.perform(DescribeFiles(question="\n".join(topics).strip(), share=share))
    if survey.total:
        ports.emit(FilesSelected(**dict(survey)))
    return survey


def smaller_share(share: float, failed: StepFailed) -> float:
    """The share to try after a failed call. Raises that failure if fewer descriptions cannot help."""
    if failed.error.code != "prompt_too_long" or share <= SMALLEST_SHARE:
        raise failed
    return share / 4
