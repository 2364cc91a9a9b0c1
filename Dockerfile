# docker build --tag YOUR_REGISTRY/lagwatch:0.2.0 .
FROM mambaorg/micromamba:2.3.3 AS build
# This stage is thrown away.
# hadolint ignore=DL3002
USER 0
WORKDIR /src
ENV ENV_DIR=/opt/env PATH=/opt/make/bin:$PATH

COPY environment.yml ./
COPY scripts/create-env.sh scripts/
RUN micromamba create --yes --quiet --prefix /opt/make --channel conda-forge make=4.4.1 \
 && scripts/create-env.sh environment.yml "$ENV_DIR"

COPY . .
RUN make image-root IMAGE_ROOT=/image

# The program, the libraries that it loads and CA certificates: no shell, no package manager.
FROM scratch
ARG VERSION=0.2.0
ARG REVISION=""
ARG SOURCE=""
LABEL org.opencontainers.image.title="lagwatch" \
      org.opencontainers.image.description="Watches Kafka consumer groups and says what is wrong" \
      org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.revision=$REVISION \
      org.opencontainers.image.source=$SOURCE
COPY --from=build /image/ /
# The libraries would otherwise look in the folder where they were installed for the build.
ENV PATH=/usr/bin
ENV SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
ENV SSL_CERT_DIR=/etc/ssl/certs
ENV KRB5_CONFIG=/etc/krb5.conf
ENV SASL_PATH=/usr/lib/lagwatch/sasl2
USER 65532:65532
EXPOSE 9308
ENTRYPOINT ["/usr/bin/lagwatch"]
