# The `gpu` extra brings every CUDA library, and the container runtime brings the driver.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ARG BUNDLE=src/fairverse/starter
ENV PATH=/opt/fairverse/bin:$PATH FAIRVERSE_CACHE_DIR=/opt/fairverse/cache
COPY . /src
RUN /src/docker/install.sh retrieval gpu

FROM ${BASE}
ENV PATH=/opt/fairverse/bin:$PATH FAIRVERSE_CACHE_DIR=/opt/fairverse/cache NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=build /opt/fairverse /opt/fairverse
USER 10001:10001
ENTRYPOINT ["fairverse"]
CMD ["serve", "--service=retrieval"]
