"""What workloads and other objects take of a quota at the worst moment. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, Self

from tenancy.api.budget import ZERO
from tenancy.checking.inventory import Inventory
from tenancy.checking.quotas import Charge, Limit, charge_of
from tenancy.checking.workloads import Workload
from tenancy.planning.cost import Proposal
from tenancy.planning.workloads import replicas_of


@dataclass(frozen=True, eq=False)
class Load:
    """One object's part of the sum."""

    comes: Sequence[Charge] = ()
    goes: Sequence[Charge] = ()
    workload: Workload | None = None
    pod: Sequence[Charge] = ()
    """One of its pods."""
    claims: Sequence[Charge] = ()
    """Those of `comes` that outlast its pods."""
    before: bool = False
    after: bool = False
    """Its pods run by themselves, before or after all else is applied, and then end."""
    rolls: bool = False
    """Its running pods are being replaced."""

    @classmethod
    def of(cls, workload: Workload, inventory: Inventory, proposal: Proposal | None) -> Self:
        """With all of its pods made anew."""
        pod = [charge_of(workload.charged(inventory, proposal))]
        pod += map(charge_of, workload.claims_of_each_pod)
        claims = [charge_of(claim).times(n) for claim, n in workload.claims_to_come(inventory, workload.replicas)]
        pods = [] if workload.is_scheduled else [one.times(workload.replicas) for one in pod]
        return cls([*pods, *claims], workload=workload, pod=pod, claims=claims, after=workload.is_scheduled)

    def net(self, limit: Limit) -> Fraction:
        return limit.of(self.comes) - limit.of(self.goes)

    def one_run(self, limit: Limit) -> Fraction:
        return limit.of(self.pod) * self.workload.replicas if self.workload else ZERO

    def tightest(self, limit: Limit, replicas: int) -> Fraction:
        """With some new pods ready, a rollout keeps as many old ones as must stay available, and one more must fit."""
        assert self.workload
        old = [limit.of([charge_of(pod)]) for pod in self.workload.running]
        kept = replicas - self.workload.pace(replicas)[1]
        steps = {min(max(ready, 0), replicas - 1) for ready in (0, kept - len(old), kept - 1, replicas)}
        taken = ((ready + 1) * limit.of(self.pod) + sum(old[: max(kept - ready, 0)]) for ready in steps)
        return max(taken) - limit.of(self.goes)


class Later(NamedTuple):
    """Something that takes more room once all is in place."""

    rule: str
    what: str
    extra: Fraction


@dataclass
class Sums:
    loads: Sequence[Load]
    _steady: dict[Limit, Fraction] = field(default_factory=dict, init=False)

    def steady(self, limit: Limit) -> Fraction:
        if limit not in self._steady:
            self._steady[limit] = sum((load.net(limit) for load in self.loads), ZERO)
        return self._steady[limit]

    def peak(self, limit: Limit) -> Fraction:
        """With whichever hook or CronJob takes most."""
        steady = self.steady(limit)
        runs = [(load, load.one_run(limit)) for load in self.loads if load.before or load.after]
        before = (run for load, run in runs if load.before and run)
        return max([steady, *before, *(steady + run for load, run in runs if load.after)])

    def is_short(self, limit: Limit, added: Fraction) -> bool:
        """Over its quota, a namespace is refused even a pod that only replaces another."""
        makes = added > 0 or any(limit.of(load.pod) for load in self.loads if load.rolls or load.before or load.after)
        return makes and limit.used + added > limit.hard

    def rollouts(self, limit: Limit) -> Iterator[tuple[Load, Fraction, Fraction]]:
        """For each rolling update, what is added at its tightest step, with the others in the best and worst order."""
        nets = {load: load.net(limit) for load in self.loads}
        best = sum((min(net, ZERO) for net in nets.values()), ZERO)
        worst = sum((max(net, ZERO) if load.rolls else net for load, net in nets.items()), ZERO)
        for load, net in nets.items():
            if (
                load.rolls
                and (workload := load.workload)
                and limit.of(load.pod)
                and workload.pace(workload.replicas)[0]
            ):
                # Its autoscaler may add pods only once it has rolled.
                steps = [load.tightest(limit, n) for n in (workload.replicas, max(replicas_of(workload.obj), 1))]
                yield load, best - min(net, ZERO) + min(steps), worst - max(net, ZERO) + steps[0]

    def later(self, limit: Limit) -> Iterator[Later]:
        pods = [(load.workload, limit.of(load.pod)) for load in self.loads if load.workload]
        # A rollout that may take a pod down goes on without room, only more slowly.
        stuck = (pod for workload, pod in pods if workload.replicas and not workload.pace(workload.replicas)[1])
        yield Later("rollout", "the extra pod of a rolling update, which would stall", max(stuck, default=ZERO))
        growth = sum((pod * (workload.most - workload.replicas) for workload, pod in pods), ZERO)
        yield Later("autoscaling", "the autoscalers' maxReplicas", growth)
        runs = [pod * workload.replicas for workload, pod in pods if workload.is_scheduled and pod]
        yield Later("cron-jobs", "all CronJobs at once", sum(runs, ZERO) if runs[1:] else ZERO)

    def surge(self, limit: Limit) -> Fraction:
        """What the largest rolling update takes at full speed."""
        rooms = (limit.of(one.pod) * one.workload.pace(one.workload.replicas)[0] for one in self.loads if one.workload)
        return max(rooms, default=ZERO)
