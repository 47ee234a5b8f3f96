# From the repository's root: docker build -f deploy/triton.Dockerfile -t lexshift-triton:0.3.0 .
FROM nvcr.io/nvidia/tritonserver:26.07-py3

# The GPU kernels are compiled when a model loads. These versions follow the base image's.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev python3-dev \
    && rm -rf /var/lib/apt/lists/*

COPY . /opt/lexshift
# The image comes with numpy 1, on which its other packages may rely.
RUN pip install --no-cache-dir torch==2.13.0 "numpy==1.26.4" "/opt/lexshift[server]"

RUN lexshift export --gpu --model base --out /models \
    && rm -rf /root/.cache/huggingface \
    && chmod -R a+rX /models

ENV HF_HUB_OFFLINE=1 \
    TRITON_CACHE_DIR=/tmp/kernels
USER 10001
EXPOSE 8001 8002
# Explicit control lets a gateway reload a model whose worker died.
CMD ["tritonserver", "--model-repository=/models", "--model-control-mode=explicit", "--load-model=*", "--disable-auto-complete-config", "--strict-readiness=false", "--allow-http=false", "--grpc-address=0.0.0.0", "--grpc-port=8001", "--metrics-address=0.0.0.0", "--metrics-port=8002"]
