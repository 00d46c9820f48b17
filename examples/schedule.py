"""A Schedule runs a Job at the times of a cron expression, one at a time, and keeps the last few.

    pip install cronsim
    python examples/schedule.py --namespace NAMESPACE

The operator makes the Jobs, so let only those write a Schedule who may run pods in its namespace.
"""

from datetime import UTC, datetime
from typing import Annotated

from cronsim import CronSim, CronSimError
from pydantic import Field

from platformkit import (
    Column,
    Context,
    Controller,
    CustomResource,
    Manager,
    Model,
    ObjectMeta,
    Owned,
    PermanentError,
    Status,
)
from platformkit.crd import Rule
from platformkit.kinds.batch_v1 import Job, JobTemplateSpec

LABEL = "jobs.example.com/schedule"
SHORT_NAME = Rule("size(self.metadata.name) <= 52", "a name has at most 52 characters, as its Jobs add 11")


class ScheduleSpec(Model):
    cron: Annotated[str, Column("Cron")] = Field(max_length=200)
    """In UTC, such as `0 3 * * *`. A sixth field, in front, gives the second."""
    job_template: JobTemplateSpec
    suspend: bool = False
    keep_succeeded: int = Field(3, ge=0)
    keep_failed: int = Field(1, ge=0)


class ScheduleStatus(Status):
    last_run: Annotated[datetime | None, Column("Last run")] = None


class Schedule(CustomResource, group="jobs.example.com", version="v1", rules=[SHORT_NAME]):
    spec: ScheduleSpec
    status: ScheduleStatus = Field(default_factory=ScheduleStatus)


async def reconcile(schedule: Schedule, ctx: Context) -> None:
    spec = schedule.spec
    ours = {LABEL: str(schedule.metadata.uid)}
    jobs = ctx.list(Job, namespace=schedule.namespace, labels=ours)  # by name, and so the oldest first
    for condition, keep in (("Complete", spec.keep_succeeded), ("Failed", spec.keep_failed)):
        newest_first = [job for job in reversed(jobs) if has(job, condition)]
        for job in newest_first[keep:]:
            await ctx.client.delete(Job, job.name, namespace=job.namespace, uid=job.metadata.uid)

    now = datetime.now(UTC)
    try:
        due = next(CronSim(spec.cron, now, reverse=True))  # of several missed times, only the last is made up for
        upcoming = next(CronSim(spec.cron, now))
    except (CronSimError, StopIteration) as error:
        raise PermanentError(f"cron {spec.cron!r} names no time. {error}", reason="BadCron") from None
    if spec.suspend:
        return
    ctx.requeue((upcoming - now).total_seconds())

    since = schedule.status.last_run or datetime.fromisoformat(str(schedule.metadata.creation_timestamp))
    if due > since and all(has(job, "Complete") or has(job, "Failed") for job in jobs):  # a Job's end wakes us
        given = spec.job_template.metadata or ObjectMeta()
        # Named after its time, so that a pass that is repeated makes no second Job.
        name = f"{schedule.name}-{due.timestamp():.0f}"
        metadata = ObjectMeta(name=name, labels=given.labels | ours, annotations=given.annotations)
        await ctx.apply(Job(metadata=metadata, spec=spec.job_template.spec))
        schedule.status.last_run = due


def has(job: Job, condition: str) -> bool:
    conditions = (job.status and job.status.conditions) or []
    return any(one.type == condition and one.status == "True" for one in conditions)


manager = Manager(
    Controller(Schedule, reconcile, owns=[Owned(Job, keep=True)]),  # a Job outlasts the pass that made it
    crds=[Schedule],
    rules=[{"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["delete"]}],
)

if __name__ == "__main__":
    manager.main()
