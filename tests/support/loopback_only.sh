#!/usr/bin/env bash
# Runs a command in a network namespace that has only loopback, so that a cloud client under test can reach no real
# service and no metadata address. Install first, and start the servers inside: the host's loopback is out of reach too.
#
#   tests/support/loopback_only.sh COMMAND [ARGUMENT...]
set -euo pipefail
export PATH="$PATH:/usr/sbin:/sbin" PREFLIGHT_LOOPBACK_ONLY=1
export DO_NOT_TRACK=1 AWS_EC2_METADATA_DISABLED=true NO_GCE_CHECK=true
unset http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY

namespaces=(--net)
[ "$(id -u)" = 0 ] || namespaces+=(--user --map-root-user)
exec unshare "${namespaces[@]}" bash -c 'ip link set lo up && exec "$@"' _ "$@"
