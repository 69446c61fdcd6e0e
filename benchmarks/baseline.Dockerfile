# What people write by hand for cu121-torch241. It cleans up after itself, and its mounts give it the same
# mirrors and the same micromamba as imgbuild's build.
ARG BASE=debian:12-slim
FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends git make && rm -rf /var/lib/apt/lists/*
RUN --mount=type=bind,source=host,target=/imgbuild/host \
    --mount=type=bind,source=layers/tools,target=/imgbuild/bin \
    . /imgbuild/host/env && export MAMBA_ROOT_PREFIX=/tmp/mamba \
 && /imgbuild/bin/micromamba create -y -p /opt/conda -c "$CONDA_CHANNEL" \
        python=3.12 pip cuda-toolkit=12.1 gcc=11 gxx=11 \
 && rm -rf /tmp/mamba
ENV PATH=/opt/conda/bin:$PATH
RUN --mount=type=bind,source=host,target=/imgbuild/host \
    . /imgbuild/host/env \
 && pip install --no-cache-dir ${SSL_CERT_FILE:+--cert "$SSL_CERT_FILE"} ${UV_DEFAULT_INDEX:+-i "$UV_DEFAULT_INDEX"} \
        torch==2.4.1 torchvision torchaudio ninja cmake
