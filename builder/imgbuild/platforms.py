"""The processors that images are built for, and each tool's name for them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    """A kind of Linux machine."""

    debian: str  # "amd64"
    machine: str  # as `uname -m` prints it
    conda: str  # the channel's folder
    cuda_target: str  # the folder below the toolkit's targets/

    @property
    def oci(self) -> str:
        return f"linux/{self.debian}"

    @property
    def multiarch(self) -> str:
        return f"{self.machine}-linux-gnu"

    def marker_environment(self, python: str) -> dict[str, str]:
        """What a requirement's marker sees in an image. A cell gets a late patch release of its Python."""
        return {
            "implementation_name": "cpython",
            "implementation_version": f"{python}.99",
            "os_name": "posix",
            "platform_machine": self.machine,
            "platform_python_implementation": "CPython",
            "platform_release": "6.1.0",
            "platform_system": "Linux",
            "platform_version": "",
            "python_full_version": f"{python}.99",
            "python_version": python,
            "sys_platform": "linux",
        }


AMD64 = Platform(debian="amd64", machine="x86_64", conda="linux-64", cuda_target="x86_64-linux")
