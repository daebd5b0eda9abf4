# From the repository's root: docker build -f docker/Dockerfile -t rnamarkov .
# BASE is any Debian or Ubuntu image whose python3 package is 3.11 or later.
ARG BASE=debian:12-slim

FROM ${BASE} AS python
# Workflow managers call ps inside a task's container.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates procps python3 \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb

FROM python AS build
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        g++ python3-dev python3-venv
# The system's certificates include any that the base image adds for a proxy.
ENV SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
    PIP_CERT=/etc/ssl/certs/ca-certificates.crt \
    UV_PROJECT_ENVIRONMENT=/opt/rnamarkov
RUN /usr/bin/python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv
WORKDIR /source
COPY . .
# The image's user can't write bytecode, and every start would compile it again.
RUN /opt/uv/bin/uv sync --python /usr/bin/python3 --no-cache --no-dev --no-editable \
    && cd /opt/rnamarkov/lib/python3*/site-packages \
    && find matplotlib mpl_toolkits pandas scipy -name tests -prune -exec rm -r {} + \
    && /opt/rnamarkov/bin/python -m compileall -q -j 0 .

FROM python
LABEL org.opencontainers.image.title="rnastructure-markov" \
    org.opencontainers.image.description="RNA secondary structure from SHAPE data" \
    org.opencontainers.image.licenses="MIT"
COPY --from=build /opt/rnamarkov /opt/rnamarkov
# HOME is writable for whichever user the container is run as.
ENV PATH=/opt/rnastructure:/opt/rnamarkov/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    DATAPATH=/opt/rnastructure/data_tables \
    HOME=/tmp
# The model that Fold, partition and efn2 apply to SHAPE data.
ARG MODEL=deigan
RUN rnamarkov compat install /opt/rnastructure --model "$MODEL" \
    && useradd --uid 10001 --no-create-home --home-dir /tmp rna \
    && install -d -o rna /data
USER 10001
WORKDIR /data
CMD ["rnamarkov", "--help"]
