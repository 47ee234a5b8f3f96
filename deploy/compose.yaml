# One gateway and one Triton. docs/deployment.md says what goes in ./secrets.
name: lexshift

services:
  triton:
    image: lexshift-triton:0.3.0
    build:
      context: ..
      dockerfile: deploy/triton.Dockerfile
    restart: unless-stopped
    shm_size: 1gb # the Python backend passes tensors through it
    networks: [private]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  gateway:
    image: lexshift-gateway:0.3.0
    build:
      context: ..
      dockerfile: deploy/gateway.Dockerfile
    # It exits while Triton is not up yet, and is started again.
    restart: unless-stopped
    depends_on: [triton]
    # No --max-queued-tokens: batches and the queue then follow the GPU that Triton reports.
    command:
      - --listen=0.0.0.0:50051
      - --triton=triton:8001
      - --tls-cert=/run/secrets/tls.crt
      - --tls-key=/run/secrets/tls.key
      - --token-file=/run/secrets/tokens
      - --metrics-listen=127.0.0.1:9090
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9090/ready')"]
      interval: 10s
      start_period: 2m
    stop_grace_period: 310s # just over --drain-seconds
    ports: ["50051:50051"]
    networks: [private, public]
    secrets: [tls.crt, tls.key, tokens]

networks:
  private:
    internal: true
  public: {}

secrets:
  tls.crt: { file: ./secrets/tls.crt }
  tls.key: { file: ./secrets/tls.key }
  tokens: { file: ./secrets/tokens }
