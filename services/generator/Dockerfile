ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ARG BUNDLE=src/fairverse/starter
ENV PATH=/opt/fairverse/bin:$PATH FAIRVERSE_CACHE_DIR=/opt/fairverse/cache ORT_DISABLE_TELEMETRY=1
COPY . /src
RUN /src/docker/install.sh generator

FROM ${BASE}
ENV PATH=/opt/fairverse/bin:$PATH FAIRVERSE_CACHE_DIR=/opt/fairverse/cache OPENBLAS_NUM_THREADS=1 ORT_DISABLE_TELEMETRY=1
COPY --from=build /opt/fairverse /opt/fairverse
USER 10001:10001
ENTRYPOINT ["fairverse"]
CMD ["serve", "--service=generator"]
