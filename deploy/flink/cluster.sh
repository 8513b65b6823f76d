#!/usr/bin/env bash
# A Flink cluster on loopback: a JobManager, two TaskManagers and Beam's job server.
#   deploy/flink/cluster.sh start|stop
# Needs a JDK 17, mvn, and a Python with coref-beam's dependencies (PYTHON, by default .venv's).
# Jars, logs and the workers' own copy of the package go to COREF_FLINK_HOME.
set -euo pipefail

home=${COREF_FLINK_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/coref-beam/flink}
mkdir -p "$home"
home=$(cd "$home" && pwd)
tmp=$home/tmp
jobmanager_binds=127.0.0.1
# shellcheck source=deploy/flink/flink.sh
source "$(dirname "${BASH_SOURCE[0]}")/flink.sh"

address_of() { echo 127.0.0.1; }

on() { "${@:2}"; }

stop() {
  kill_daemons
  rm -rf "$tmp"
}

start() {
  require java javac jar mvn "$python"
  stop
  mkdir "$tmp"
  start_flink
}

case "${1:-}" in
  start) start ;;
  stop) stop ;;
  *) fail "usage: $0 start|stop" ;;
esac
