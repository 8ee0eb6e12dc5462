# CTranslate2 takes cuBLAS from the base, and PyTorch brings its own.
FROM nvidia/cuda:12.8.1-cudnn-runtime-ubuntu24.04 AS base
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/fairverse/bin:$PATH FAIRVERSE_CACHE_DIR=/opt/fairverse/cache

FROM base AS build
ARG BUNDLE=src/fairverse/starter
COPY . /src
RUN /src/docker/install.sh retrieval keep-torch

FROM base
COPY --from=build /opt/fairverse /opt/fairverse
USER 10001:10001
ENTRYPOINT ["fairverse"]
CMD ["serve", "--service=retrieval"]
