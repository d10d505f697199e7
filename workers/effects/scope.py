"""What an effect is performed for, and with."""

import time
from dataclasses import dataclass, field

from store.leases import Claimed
from workers.budgets import Purse
from workers.keeper import Lease
from workers.services import Services


@dataclass
class Scope:
    services: Services
    run: Claimed
    lease: Lease
    purse: Purse
    started: float = field(default_factory=time.monotonic)

    def stopped(self) -> bool:
        return self.lease.stopped is not None
