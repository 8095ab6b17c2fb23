# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
services:
  batch: &gpu
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
  training: *gpu
  interactive: *gpu
