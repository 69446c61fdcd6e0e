"""Finds the image that a command runs in."""

from imgbuild.engine.images import Image
from imgbuild.engine.transfer import OnProgress
from imgbuild.errors import ImgbuildError
from imgbuild.pipeline.image import BuildSession
from imgbuild.pipeline.plan import Plan
from imgbuild.pipeline.smoke import known_failure
from imgbuild.pipeline.tags import local_image
from imgbuild.publish.pull import pull_cell
from imgbuild.settings import is_local


def local_or_pulled(session: BuildSession, plan: Plan, on_progress: OnProgress) -> Image | None:
    """The image of the cell's current inputs. None where it has to be built."""
    policy, image, watcher = session.settings.pull, local_image(session.engine, plan), session.watcher
    if not is_local(plan.repository) and (policy == "always" or (policy == "missing" and not image)):
        watcher.note(plan.cell.id, f"pulling {plan.image}")
        try:
            pull_cell(session.engine, plan, exact=True, on_progress=on_progress)
        except ImgbuildError as error:
            if policy == "always":
                raise
            watcher.warning(plan.cell.id, f"{error.message}; building the cell instead")
        image = local_image(session.engine, plan)
    if image and (failure := known_failure(plan.cell, image)):
        watcher.warning(plan.cell.id, failure)
    return image
