#!/bin/sh
# Starts lagwatch from an unpacked tarball. The bundled libraries remember the folder they were
# built in, so this points them at the tarball and at this machine's own settings instead.
home=$(readlink -f "$0") || exit
home=${home%/bin/*}

if [ -z "${SSL_CERT_FILE:-}" ]; then
  for SSL_CERT_FILE in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt \
    /etc/ssl/ca-bundle.pem "$home/share/lagwatch/ca-certificates.crt"; do
    [ -r "$SSL_CERT_FILE" ] && break
  done
fi
export SSL_CERT_FILE
export SSL_CERT_DIR="${SSL_CERT_DIR:-/etc/ssl/certs}"
export OPENSSL_CONF="${OPENSSL_CONF:-/dev/null}"
export SASL_PATH="${SASL_PATH:-$home/lib/lagwatch/sasl2}"
export KRB5_CONFIG="${KRB5_CONFIG:-/etc/krb5.conf}"
export GSS_MECH_CONFIG="${GSS_MECH_CONFIG:-/dev/null}"

exec "$home/libexec/lagwatch" "$@"
