#!/bin/sh
# Runs a command beside a Slurm of one host, which listens on loopback only and ends with it.
# Its settings, keys and state are in a new temporary folder, apart from any Slurm of the system's.
#
#   tools/with-slurm.sh sinfo
set -eu
PATH="$PATH:/usr/sbin"

fail() {
  echo "$1" >&2
  exit 1
}

# With NoInAddrAny, the daemons listen on the address that the host's name has.
host=$(hostname -s)
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
case "$address" in
  127.*) ;;
  *) fail "Slurm would listen beyond loopback: the address of $(hostname) is '$address'." ;;
esac

home=$(mktemp -d)
export SLURM_CONF="$home/slurm.conf"
daemons=
is_up=

within_a_minute() {
  for _ in $(seq 120); do
    if "$@"; then return 0; fi
    sleep 0.5
  done
  return 1
}

has_no_jobs() { [ -z "$(squeue --noheader)" ]; }

stop() {
  if [ -n "$is_up" ]; then
    scancel --partition=test || true
    within_a_minute has_no_jobs || true
  fi
  for pid in $daemons; do
    kill "$pid" 2>/dev/null || true
    wait "$pid" || true
  done
  rm -rf "$home"
}
trap stop EXIT
trap 'exit 130' HUP INT TERM

# In a session of its own, so that Ctrl-C leaves it there to cancel the jobs.
start() {
  setsid "$@" >>"$home/daemons.log" 2>&1 &
  daemons="$! $daemons"
}

await() {
  within_a_minute is_running_and "$@" || fail "Slurm did not start: $(cat "$home/daemons.log")"
}

is_running_and() {
  # shellcheck disable=SC2086
  kill -0 $daemons 2>/dev/null || fail "A daemon ended: $(cat "$home/daemons.log")"
  "$@"
}

is_idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }

cat >"$SLURM_CONF" <<END
ClusterName=valpack
SlurmctldHost=$host($address)
SlurmctldPort=26817
SlurmdPort=26818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=$address CPUs=2 RealMemory=2000
PartitionName=test Nodes=$host Default=YES State=UP
END
mkdir "$home/state" "$home/spool"
# munged wants its socket's folder to be open to all, and its key to none.
chmod 755 "$home"
mungekey --create --keyfile="$home/munge.key"

start munged --foreground --key-file="$home/munge.key" --socket="$home/munge.socket" \
  --pid-file="$home/munged.pid" --seed-file="$home/munged.seed"
await test -S "$home/munge.socket"
start slurmctld -D
start slurmd -D
await is_idle
is_up=yes

for pid in $daemons; do
  exposed=$(ss -Hlntup | grep "pid=$pid," | awk '$5 !~ /^127\./')
  [ -z "$exposed" ] || fail "A daemon listens beyond loopback: $exposed"
done

"$@"
