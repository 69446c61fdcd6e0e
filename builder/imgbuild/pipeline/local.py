"""A cell's image on the local engine, and its tags there."""

from imgbuild.engine import images
from imgbuild.engine.connect import Engine
from imgbuild.engine.images import Image
from imgbuild.pipeline.plan import INPUTS_LABEL, Plan


def local_image(engine: Engine, plan: Plan) -> Image | None:
    """The image of the cell's current inputs, under whatever repository it was built or pulled."""
    named = images.find(engine, plan.reference(plan.input_tag))
    if named and named.labels.get(INPUTS_LABEL) == plan.inputs:
        return named
    # An image that someone built on top of it has the label too, but not these tags.
    tags = (f":{plan.input_tag}", f":{plan.cell.id}")
    found = images.labelled(engine, f"{INPUTS_LABEL}={plan.inputs}")
    return next((image for image in found if any(tag.endswith(tags) for tag in image.tags)), None)


def untested_tag(plan: Plan) -> str:
    return f"{plan.cell.id}-untested"


def give_tags(engine: Engine, plan: Plan, image: Image, *, tested: bool) -> None:
    marker = [] if tested else [untested_tag(plan)]
    for tag in (*marker, plan.input_tag, *plan.moving_tags):
        if plan.reference(tag) not in image.tags:
            images.tag(engine, image, plan.reference(tag))
    if tested:
        drop_untested_tag(engine, plan, image)


def drop_untested_tag(engine: Engine, plan: Plan, image: Image) -> None:
    marker = plan.reference(untested_tag(plan))
    if images.familiar(marker) in image.tags:
        images.untag(engine, marker)


def take_tags(engine: Engine, plan: Plan, image: Image) -> None:
    """From an image that failed its smoke test. An earlier, good image keeps its own."""
    for tag in (*plan.moving_tags, plan.input_tag, untested_tag(plan)):
        if images.familiar(plan.reference(tag)) in image.tags:
            images.untag(engine, plan.reference(tag))
