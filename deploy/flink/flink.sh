# What cluster.sh and hosts.sh share. They set home, tmp and jobmanager_binds, and define
# address_of, on and stop.
# shellcheck shell=bash disable=SC2154

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)
python=${PYTHON:-$root/.venv/bin/python}
job_port=${COREF_FLINK_PORT:-8099}
rest_port=$((job_port - 18))
rpc_port=$((job_port - 17))

fail() {
  echo "error: $1" >&2
  exit 1
}

fetch_jars() {
  local beam
  beam=$("$python" -c 'from importlib.metadata import version; print(version("apache-beam"))')
  jars="$home/jars-$beam"
  [ -d "$jars" ] && return
  echo "Fetching Flink and Beam $beam's job server" >&2
  mvn --quiet --batch-mode --file "$here/pom.xml" "-Dbeam.version=$beam" \
    dependency:copy-dependencies "-DoutputDirectory=$jars.partial" >&2
  mv "$jars.partial" "$jars"
}

build_agent() {
  javac -proc:none -cp "$jars/*" -d "$home/agent" "$here/Agent.java"
  echo "Premain-Class: Agent" >"$home/agent/manifest"
  jar --create --file "$home/agent.jar" --manifest "$home/agent/manifest" -C "$home/agent" .
}

# As on a real cluster, workers get the built package and not the checkout. To save a second
# download they share its dependencies; a plain path does not bring in an editable install.
install_workers() {
  rm -rf "$home/workers" "$home/source"
  mkdir "$home/source"
  (cd "$root" && cp -R pyproject.toml setup.py README.md NOTICE \
    aliases schemas coref_lib pipelines configs "$home/source")
  "$python" -m venv --without-pip "$home/workers"
  "$python" -m pip --python "$home/workers/bin/python" install --quiet --no-deps \
    --disable-pip-version-check "$home/source"
  local packages='import sysconfig; print(sysconfig.get_path("purelib"))'
  "$python" -c "$packages" >"$("$home/workers/bin/python" -c "$packages")/dependencies.pth"
  rm -rf "$home/source"
}

write_config() {
  local own=$1 folder=$2
  mkdir -p "$folder"
  cat >"$folder/flink-conf.yaml" <<END
jobmanager.rpc.address: $jobmanager
jobmanager.rpc.port: $rpc_port
jobmanager.bind-host: $jobmanager_binds
rest.address: $jobmanager
rest.bind-address: $own
rest.port: $rest_port
taskmanager.host: $own
taskmanager.bind-host: $own
taskmanager.numberOfTaskSlots: 2
cluster.evenly-spread-out-slots: true
restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 3
restart-strategy.fixed-delay.delay: 5 s
heartbeat.interval: 2000
heartbeat.timeout: 30000
io.tmp.dirs: $tmp
classloader.resolve-order: parent-first
taskmanager.cpu.cores: 1
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.task.heap.size: 1g
taskmanager.memory.task.off-heap.size: 0m
taskmanager.memory.managed.size: 256m
taskmanager.memory.network.min: 128m
taskmanager.memory.network.max: 128m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
END
}

# Runs a command on a host in the background, and notes its process.
daemon() {
  local host=$1 name=$2
  shift 2
  # shellcheck disable=SC2016
  on "$host" nohup bash -c 'echo $$ >"$0"; exec "$@"' "$home/$name.pid" "$@" \
    >"$home/$name.log" 2>&1 </dev/null &
}

launch() {
  local host=$1 name=$2 opens=()
  shift 2
  for package in lang lang.reflect nio util util.concurrent util.concurrent.atomic; do
    opens+=("--add-opens=java.base/java.$package=ALL-UNNAMED")
  done
  write_config "$(address_of "$host")" "$home/conf/$name"
  daemon "$host" "$name" env "PATH=$home/workers/bin:$PATH" "FLINK_CONF_DIR=$home/conf/$name" \
    PYTHONPATH= java -Xmx1500m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "${opens[@]}" \
    "-javaagent:$home/agent.jar" "-Djava.io.tmpdir=$tmp" -cp "$jars/*" "$@"
}

is_up() {
  on driver "$python" - "$jobmanager" "$rest_port" "$job_port" 2>/dev/null <<'END'
import http.client, json, socket, sys
rest = http.client.HTTPConnection(sys.argv[1], int(sys.argv[2]), timeout=5)
rest.request("GET", "/overview")
socket.create_connection(("127.0.0.1", int(sys.argv[3])), timeout=5).close()
sys.exit(json.load(rest.getresponse())["taskmanagers"] < 2)
END
}

is_ours() {
  ps -ww -p "$1" -o args= 2>/dev/null | grep -qF "$home/"
}

kill_daemon() {
  local pid
  pid=$(cat "$1")
  if is_ours "$pid"; then kill -KILL "$pid"; fi
  while is_ours "$pid"; do sleep 0.2; done
  rm "$1"
}

kill_daemons() {
  for file in "$home"/*.pid; do
    if [ -f "$file" ]; then kill_daemon "$file"; fi
  done
}

require() {
  for program in "$@"; do
    command -v "$program" >/dev/null || fail "$program is missing"
  done
}

start_flink() {
  local runtime=org.apache.flink.runtime
  jobmanager=$(address_of jobmanager)
  cd "$home" || return
  fetch_jars
  build_agent
  install_workers
  launch jobmanager jobmanager $runtime.entrypoint.StandaloneSessionClusterEntrypoint \
    --configDir "$home/conf/jobmanager"
  for name in taskmanager-{1,2}; do
    launch "$name" "$name" $runtime.taskexecutor.TaskManagerRunner --configDir "$home/conf/$name"
  done
  launch driver job-server org.apache.beam.runners.flink.FlinkJobServerDriver \
    --flink-master "$jobmanager:$rest_port" --job-host 127.0.0.1 --job-port "$job_port" \
    --artifact-port 0 --expansion-port -1 --artifacts-dir "$tmp/artifacts"
  for _ in $(seq 120); do
    if is_up; then
      echo "Flink is at $jobmanager:$rest_port, and the job server at 127.0.0.1:$job_port"
      return
    fi
    sleep 1
  done
  stop
  fail "the cluster did not start; see the logs in $home"
}
