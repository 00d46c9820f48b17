"""Each Widget gets a ConfigMap that holds its size. Run: python examples/widget.py --namespace NAMESPACE"""

from typing import Annotated

from pydantic import Field

from platformkit import Column, ConfigMap, Context, Controller, CustomResource, Manager, Model, Status


class WidgetSpec(Model):
    size: Annotated[int, Column("Size")] = Field(1, ge=1)


class WidgetStatus(Status):
    size: int = 0


class Widget(CustomResource, group="bench.example.com", version="v1"):
    spec: WidgetSpec
    status: WidgetStatus = Field(default_factory=WidgetStatus)


async def reconcile(widget: Widget, ctx: Context) -> None:
    await ctx.apply(ConfigMap.new(widget.name, data={"size": str(widget.spec.size)}))  # owned, repaired, pruned
    widget.status.size = widget.spec.size  # written only if it changed


manager = Manager(Controller(Widget, reconcile, owns=[ConfigMap]), crds=[Widget])

if __name__ == "__main__":
    manager.main()
