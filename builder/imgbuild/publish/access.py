"""Opens a repository with the engine's idea of which registries may go without TLS."""

from imgbuild.engine.connect import Engine, connect
from imgbuild.errors import Unavailable
from imgbuild.publish.registry import Registry


def registry_for(repository: str, engine: Engine | None = None, *, push: bool = False) -> Registry:
    """Opens a repository. Without `engine`, one is looked for only once HTTPS has failed."""
    return Registry(repository, push=push, insecure=lambda: _insecure_registries(engine))


def _insecure_registries(engine: Engine | None) -> list[str]:
    try:
        settings = (engine or connect()).info.get("RegistryConfig") or {}
    except Unavailable:
        return []
    named = [name for name, index in (settings.get("IndexConfigs") or {}).items() if not index.get("Secure")]
    return [*named, *(settings.get("InsecureRegistryCIDRs") or ())]
