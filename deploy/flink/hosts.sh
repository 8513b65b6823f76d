#!/usr/bin/env bash
# Flink and an S3 server on five hosts of one Linux machine: driver, jobmanager, taskmanager-1,
# taskmanager-2 and s3. Each has a network namespace, and a temporary folder that the others cannot
# see. They share the installed software and its compiled kernels. No route leads in or out.
#   deploy/flink/hosts.sh start|stop
#   deploy/flink/hosts.sh on HOST COMMAND...    in that host's folder; the job server is on driver
#   deploy/flink/hosts.sh kill taskmanager-1    with its workers, and without warning
#   deploy/flink/hosts.sh cut HOST SECONDS      its cable
# Needs root, ip, SeaweedFS's weed, and what cluster.sh needs. S3 is at http://10.0.0.5:8333.
set -euo pipefail

home=${COREF_FLINK_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/coref-beam/hosts}
mkdir -p "$home"
home=$(cd "$home" && pwd)
tmp=$home/own
jobmanager_binds=0.0.0.0 # it talks to itself as localhost
# shellcheck source=deploy/flink/flink.sh
source "$(dirname "${BASH_SOURCE[0]}")/flink.sh"

hosts=(driver jobmanager taskmanager-1 taskmanager-2 s3)
net=coref-$(echo "$home" | cksum | cut -d' ' -f1)

address_of() {
  for number in "${!hosts[@]}"; do
    if [ "${hosts[number]}" = "$1" ]; then echo "10.0.0.$((number + 1))"; fi
  done
}

# `ip netns exec` also gives the command mounts of its own.
on() {
  # shellcheck disable=SC2016
  ip netns exec "$net-$1" env "TMPDIR=$tmp" AWS_ACCESS_KEY_ID=key AWS_SECRET_ACCESS_KEY=secret \
    AWS_DEFAULT_REGION=us-east-1 "AWS_ENDPOINT_URL=http://$(address_of s3):8333" \
    AWS_EC2_METADATA_DISABLED=true no_proxy='*' NO_PROXY='*' bash -c '
      mount --bind "$0/disks/$1" "$0/own" && mount -t tmpfs none "$0/disks" &&
        mount --bind "$0/hosts" /etc/hosts && cd "$0/own" && exec "${@:2}"' "$home" "$@"
}

connect() {
  ip netns add "$net-switch"
  ip -n "$net-switch" link add name switch up type bridge
  echo "127.0.0.1 localhost $(hostname)" >"$home/hosts"
  for host in "${hosts[@]}"; do
    mkdir -p "$home/disks/$host" "$tmp"
    echo "$(address_of "$host") $host" >>"$home/hosts"
    ip netns add "$net-$host"
    ip -n "$net-switch" link add name "$host" type veth peer name eth0 netns "$net-$host"
    ip -n "$net-switch" link set dev "$host" master switch up
    ip -n "$net-$host" address add "$(address_of "$host")/24" dev eth0
    ip -n "$net-$host" link set dev eth0 up
    ip -n "$net-$host" link set dev lo up
  done
}

kill_host() {
  ip netns pids "$net-$1" 2>/dev/null | xargs -r kill -KILL 2>/dev/null || true
}

stop() {
  for host in "${hosts[@]}" switch; do
    kill_host "$host"
    ip netns delete "$net-$host" 2>/dev/null || true
  done
  kill_daemons
  rm -rf "$home/disks"
}

start() {
  require ip weed java javac jar mvn "$python"
  stop
  connect
  daemon s3 s3 weed server "-dir=$tmp" "-ip=$(address_of s3)" -s3 -s3.port.iceberg=0 \
    -master.telemetry=false -master.volumeSizeLimitMB=256 -volume.max=100 -volume.minFreeSpace=0
  start_flink
}

cut_off() {
  ip -n "$net-switch" link set dev "$1" down
  sleep "$2"
  ip -n "$net-switch" link set dev "$1" up
}

case "${1:-}" in
  start) start ;;
  stop) stop ;;
  on) on "${@:2}" ;;
  kill) kill_host "$2" ;;
  cut) cut_off "$2" "$3" ;;
  *) fail "usage: $0 start | stop | on HOST COMMAND... | kill HOST | cut HOST SECONDS" ;;
esac
