# From the repository's root: docker build -f deploy/gateway.Dockerfile -t lexshift-gateway:0.3.0 .
FROM python:3.12-slim

COPY . /opt/lexshift
RUN pip install --no-cache-dir --index-url https://download.pytorch.org/whl/cpu torch==2.13.0 \
    && pip install --no-cache-dir "/opt/lexshift[server]"

# In front of Triton the gateway needs a bundle's tokenizer, but not its backbone's weights.
RUN lexshift export --model base --out /models \
    && rm /models/base/1/bundle/backbone/model.safetensors \
    && rm -rf /root/.cache/huggingface \
    && chmod -R a+rX /models

ENV HF_HUB_OFFLINE=1 \
    LEXSHIFT_BUNDLE=/models/base/1/bundle \
    LEXSHIFT_OFFER=base \
    LEXSHIFT_PRELOAD=base
USER 10001
EXPOSE 50051 9090
ENTRYPOINT ["lexshift", "serve"]
