"""The verdict on a user's objects in one namespace, from their trial and under a proposal."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from platformkit.client.retries import each
from platformkit.model import Manifest
from platformkit.model.kinds import (
    NETWORK_POLICIES,
)
from tenancy.checking import autoscalers, dry_runs, room, traffic
from tenancy.checking.findings import CheckFinding
from tenancy.checking.judge import Judge
from tenancy.checking.objects import MALFORMED, title_of
from tenancy.checking.trial import Trial
from tenancy.checking.workloads import Workload
from tenancy.planning import pod_security
from tenancy.planning.cost import Proposal

_WIDTH = 8
_IMAGE_USER = (
    "it names no user, and starts only if its image names one by number, other than 0; "
    "set runAsUser, or ask for allow.podSecurity: baseline"
)


@dataclass(frozen=True)
class NamespaceCheck:
    trial: Trial
    judge: Judge

    async def judge_by(self, proposal: Proposal) -> list[CheckFinding]:
        trial = self.trial
        # Only a pod in the namespace itself meets the webhooks that add to it.
        of_pods = replace(
            self.judge, client=trial.sender.client, as_member=self.judge.as_member or trial.sender.is_member
        )

        refused = {title_of(one.obj) for one in trial.refusals if not one.guard}

        async def judge_one(item: Manifest | Workload) -> list[CheckFinding]:
            obj, judge = (item.obj, of_pods) if isinstance(item, Workload) else (item, self.judge)
            if judge is of_pods and item in trial.admitted and proposal.tenant.spec == trial.now.tenant.spec:
                return []
            if judge.as_member and judge is not of_pods and title_of(obj) in trial.ungranted:
                message = "you can try it only once the tenant has its kind; check again then, or ask an admin to"
                return [CheckFinding("unknown", title_of(obj), trial.namespace, message, "unknown")]
            try:
                found = await judge.findings(item, proposal)
            except MALFORMED:
                found = [trial.malformed(obj)]
            said: tuple[str, ...] = ("unknown", dry_runs.INVALID) if title_of(obj) in trial.invalid else ()
            said += ("unknown",) if title_of(obj) in refused else ()
            return [self.if_later(finding) for finding in found if finding.rule not in said]

        return [finding for found in await each(judge_one, trial.to_judge, _WIDTH) for finding in found]

    def if_later(self, finding: CheckFinding) -> CheckFinding:
        """A hook that this install or upgrade does not run cannot stop it."""
        if finding.outcome == "warning" or not (events := self.trial.later.get(finding.object)):
            return finding
        message = f"it is a {events} hook, and does not run now; when it does, {finding.message}"
        return replace(finding, outcome="warning", message=message, grant={}, risk=None)

    def as_in_files(self, finding: CheckFinding) -> CheckFinding:
        given = self.trial.made_for.get(finding.object) if finding.namespace == self.trial.namespace else None
        return replace(finding, object=given) if given else finding

    def unexplained(self, judged: Sequence[CheckFinding]) -> list[CheckFinding]:
        """The refusals that the Judge did not foresee."""
        foreseen = (one for one in judged if one.outcome != "warning" or one.object in self.trial.later)
        guards = {(one.object, one.rule.partition("/")[0]) for one in foreseen}
        found = [one.finding() for one in self.trial.refusals if (title_of(one.obj), one.guard) not in guards]
        return [self.if_later(finding) for finding in found if (finding.object, finding.rule) not in guards]

    def warnings(self, proposal: Proposal) -> list[CheckFinding]:
        """Of what would be admitted, and still not work."""
        trial = self.trial
        running = [change.workload for change in trial.changes if change.workload]
        found: list[CheckFinding] = []
        if not trial.is_audited and proposal.counts_on_fill_in and proposal.pod_security == "restricted":
            for workload in running:
                with contextlib.suppress(*MALFORMED):  # the Judge names it
                    if images := pod_security.images_of_unknown_user(workload.template):
                        blank = CheckFinding("image-user", workload.title, trial.namespace, "", "warning")
                        found.append(blank.saying(_IMAGE_USER, ", ".join(dict.fromkeys(images))))
        with contextlib.suppress(*MALFORMED):  # it is refused as invalid
            objects, policies = [change.obj for change in trial.changes], trial.inventory.objects[NETWORK_POLICIES.kind]
            found += traffic.unattached(objects, proposal)
            if trial.is_audited:
                found += traffic.isolating(objects, policies, trial.namespace)
            else:
                found += traffic.unreachable(objects, policies, proposal)
            found += autoscalers.on_default_requests(running, trial.namespace)
        return found

    def sums(self, proposal: Proposal) -> list[CheckFinding]:
        trial = self.trial
        with contextlib.suppress(*MALFORMED):
            return room.findings(trial.changes, trial.inventory, proposal)
        sound = []
        malformed = []
        for change in trial.changes:
            try:
                room.findings([change], trial.inventory, proposal)
                sound.append(change)
            except MALFORMED:
                if title_of(change.obj) not in trial.invalid:
                    malformed.append(trial.malformed(change.obj))
        return malformed + room.findings(sound, trial.inventory, proposal)
