# From the repository's root: docker build -f deploy/Dockerfile [--target triton-cpu | triton-gpu] .
ARG PYTHON_IMAGE=python:3.11-slim-bookworm
ARG TRITON_IMAGE=nvcr.io/nvidia/tritonserver:25.08-py3

FROM ${PYTHON_IMAGE} AS build
COPY . /source
RUN python -m venv /opt/stancewatch && /opt/stancewatch/bin/pip install --no-cache-dir /source
ENV PATH=/opt/stancewatch/bin:$PATH
# Copies of the encoder in Triton: one a core, or per GPU.
ARG INSTANCES=2

FROM build AS cpu-repository
RUN stancewatch triton-repo /models --instances ${INSTANCES}

FROM build AS gpu-repository
RUN stancewatch triton-repo /models --instances ${INSTANCES} --gpu

FROM ${TRITON_IMAGE} AS triton-cpu
RUN python3 -m pip install --no-cache-dir --break-system-packages "onnxruntime>=1.22" "numpy<2"
COPY --from=cpu-repository /models /models
USER 10001:10001
CMD ["tritonserver", "--model-repository=/models", "--allow-gpu-metrics=false"]

FROM ${TRITON_IMAGE} AS triton-gpu
COPY --from=gpu-repository /models /models
USER 10001:10001
CMD ["tritonserver", "--model-repository=/models"]

FROM ${PYTHON_IMAGE} AS stancewatch
RUN useradd --uid 10001 --user-group stancewatch && install -d -o stancewatch -g stancewatch /data
COPY --from=build /opt/stancewatch /opt/stancewatch
ENV PATH=/opt/stancewatch/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
ENTRYPOINT ["stancewatch"]
CMD ["--help"]
