#!/bin/bash
# Indexes the same files on all of the job's nodes, on half of them, and so on down to one.
#
#     sbatch --account=ACCOUNT --nodes=16 slurm/scaling.sbatch RESULTS PATH... [OPTION...]
#
# The shared folder RESULTS/JOB_ID gets the table scaling.tsv, and each size's `windrow status --json`.
# The largest size goes first, so that a cold cache cannot flatter the speed-up. Before the time limit the job
# requeues itself, and starts the unfinished size afresh.
#
# It runs $WINDROW, or else the build in $WINDROW_HOME or in the folder of submission, or else windrow on the PATH.
#
#SBATCH --job-name=windrow-scaling
#SBATCH --nodes=3
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

built=${WINDROW_HOME:-$SLURM_SUBMIT_DIR}/build/bin/windrow
windrow=${WINDROW:-$(command -v "$built" || command -v windrow || true)}
: "${windrow:?not found. Put it on the PATH, or set WINDROW to it.}"
results=${1:?usage: scaling.sbatch RESULTS PATH... [OPTION...]}/$SLURM_JOB_ID
shift
index=$results/index
umask 077
mkdir -p "$results"
has_measured=false

# Runs srun, and ends the script unless that goes well.
step() {
    local status=0
    srun "$@" || status=$?
    ((status == 0)) && return
    # 75 is a clean stop, and 138 is the same signal in a step that does not catch it.
    if ((status == 75 || status == 138)) &&
        [[ $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T) == RUNNING ]]; then
        if $has_measured; then
            echo "Requeueing, to measure the other sizes." >&2
            scontrol requeue "$SLURM_JOB_ID"
        else
            echo "Not requeued: one size takes longer than the time limit." >&2
        fi
    fi
    exit "$status"
}

for ((nodes = SLURM_JOB_NUM_NODES; nodes >= 1; nodes /= 2)); do
    [[ -s $results/$nodes.time ]] && continue
    ranks=$((nodes * ${SLURM_NTASKS_PER_NODE:-$SLURM_CPUS_ON_NODE}))
    step --nodes=1 --ntasks=1 rm -rf -- "$index"
    start=$(date +%s%3N)
    step --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=0 --wait=20 --cpu-bind=none \
        --nodes="$nodes" --ntasks="$ranks" "$windrow" index -o "$index" "$@"
    milliseconds=$(($(date +%s%3N) - start))
    "$windrow" status "$index" --json >"$results/$nodes.json"
    echo "$nodes $ranks $milliseconds" >"$results/$nodes.time"
    has_measured=true
done
rm -rf -- "$index"

sort -n "$results"/*.time | LC_ALL=C awk '
    NR == 1 { base = $3; print "nodes\tranks\tseconds\tspeed-up\tefficiency" }
    { printf "%d\t%d\t%.1f\t%.2f\t%.2f\n", $1, $2, $3 / 1000, base / $3, base / $3 / $1 }' |
    tee "$results/scaling.tsv"
