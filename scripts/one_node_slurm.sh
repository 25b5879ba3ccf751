#!/usr/bin/env bash
# Usage, as root: scripts/one_node_slurm.sh snakemake --profile profiles/slurm
#
# Runs the command beside a one-node Slurm (Debian's slurm-wlm, munge and iproute2). The cluster has
# its own network, processes and /etc/slurm, so it touches no real one and ends with the command.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$0" --inside "$@"
fi
shift

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves 127.0.0.1 only if there is a second address
for folder in /etc/slurm /etc/munge /run /var/spool /var/lib/munge; do
    mount -t tmpfs -o mode=755 tmpfs "$folder"
done
mkdir /run/munge /var/spool/slurmctld /var/spool/slurmd

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=one
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=/var/spool/slurmctld
SlurmdSpoolDir=/var/spool/slurmd
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=$(awk '/MemTotal/ {print int($2 / 1100)}' /proc/meminfo)
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

(umask 077 && head -c 1024 /dev/urandom >/etc/munge/munge.key)
munged --force --log-file /run/munge/log
slurmctld
slurmd
for _ in {1..60}; do
    if [[ $(sinfo --noheader --format %T) == idle ]]; then
        "$@"
        exit
    fi
    sleep 1
done
echo "Slurm did not start; see sinfo and the system log" >&2
exit 1
