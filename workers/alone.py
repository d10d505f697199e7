"""Takes one step of a run in a process of its own. The claimed run comes on standard input."""

import sys
from typing import Literal


def take_one_step(queue: Literal["think", "compute"]) -> None:
    if queue == "think":
        from gevent import monkey

        monkey.patch_all()

    from config.settings import load_settings
    from store.leases import Claimed
    from workers.process import prepared

    with prepared(load_settings(), queue) as runner:
        runner.stopping = True
        runner.carry(Claimed.model_validate_json(sys.stdin.buffer.read()), ahead=[])


if __name__ == "__main__":
    take_one_step("think" if sys.argv[1] == "think" else "compute")
