"""The labels in which an image describes itself."""

VERSION = 1  # of these labels and of the manifest

FORMAT = "org.imgbuild.format"
CELL = "org.imgbuild.cell"
INPUTS = "org.imgbuild.inputs"
LOCK = "org.imgbuild.lock"
CUDA = "org.imgbuild.cuda"
NVCC = "org.imgbuild.nvcc"
MANIFEST = "org.imgbuild.manifest"
