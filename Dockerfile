FROM node:26-trixie-slim AS node

FROM python:3.15-slim-trixie AS build
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm \
    && apt-get update && apt-get install -y --no-install-recommends libatomic1 \
    && pip install --no-cache-dir uv==0.14.1
ENV UV_PROJECT_ENVIRONMENT=/opt/rea UV_NO_CACHE=1
WORKDIR /source
# The libraries first, so that a change to the code does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --no-install-project
COPY . .
RUN uv sync --locked --no-dev --no-editable

FROM python:3.15-slim-trixie
RUN useradd --create-home --uid 1000 rea && install -d -o rea -g rea /data /secrets
COPY --from=build /opt/rea /opt/rea
ENV PATH=/opt/rea/bin:$PATH REA_DATA_DIR=/data HF_HOME=/data/models
USER rea
EXPOSE 8000
CMD ["rea", "serve", "--host", "0.0.0.0"]
