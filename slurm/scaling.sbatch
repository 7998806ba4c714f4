#!/bin/bash
# Indexes the same files on all of the job's nodes, on half of them, and so on down to one.
#
#     sbatch --account=ACCOUNT --nodes=16 slurm/scaling.sbatch RESULTS PATH... [OPTION...]
#
# The shared folder RESULTS/JOB_ID gets the table scaling.tsv, and each size's `windrow status --json`.
# The largest size goes first, so that a cold cache cannot flatter the speed-up. Before the time limit the job
# requeues itself, and starts the unfinished size afresh.
#
# It chooses the program and starts the ranks as index.sbatch does. It takes that file from $WINDROW_HOME, or else
# from the folder of submission, or else from the program's installation, image or checkout.
#
#SBATCH --job-name=windrow-scaling
#SBATCH --nodes=3
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
# index.sbatch sets launch, state and status.
# shellcheck disable=SC2154
set -eu

program=$(realpath "${WINDROW:-$(command -v windrow)}" 2>/dev/null || true)
for home in "${WINDROW_HOME:-$SLURM_SUBMIT_DIR}" "${program%/*}/../share/windrow" "${program%/*}/../.."; do
    [[ -f $home/slurm/index.sbatch ]] && break
done
# shellcheck source=/dev/null
if [[ ! -f $home/slurm/index.sbatch && $program == *.sif ]]; then
    source <(apptainer --silent exec "$program" cat /usr/share/windrow/slurm/index.sbatch)
else
    source "$home/slurm/index.sbatch"
fi

results=${1:?usage: scaling.sbatch RESULTS PATH... [OPTION...]}/$SLURM_JOB_ID
shift
index=$results/index
umask 077
mkdir -p "$results"
has_measured=false

# Ends the script unless the attempt with this status of srun has gone well.
check_attempt() {
    judge_attempt "$index" "$1"
    ((status == 0)) && return
    # 138 is the warning signal, if it came before the ranks could catch it.
    if [[ $state == stopped || $status == 138 ]] && is_still_running; then
        if $has_measured; then
            echo "Requeueing, to measure the other sizes." >&2
            scontrol requeue "$SLURM_JOB_ID"
        else
            echo "Not requeued: one size takes longer than the time limit." >&2
        fi
    fi
    exit "$status"
}

all_nodes=$(ranks_of_nodes index -o "$index" "$@")
for ((nodes = SLURM_JOB_NUM_NODES; nodes >= 1; nodes /= 2)); do
    [[ -s $results/$nodes.time ]] && continue
    layout=$(head -n "$nodes" <<<"$all_nodes")
    ranks=$(awk '{ sum += $2 } END { print sum }' <<<"$layout")
    rm -rf -- "$index"
    start=$(date +%s%3N)
    start_fitted_ranks "$layout" index -o "$index" "$@" || check_attempt $?
    milliseconds=$(($(date +%s%3N) - start))
    "${launch[@]}" status "$index" --json >"$results/$nodes.json"
    echo "$nodes $ranks $milliseconds" >"$results/$nodes.time"
    has_measured=true
done
rm -rf -- "$index"

sort -n "$results"/*.time | LC_ALL=C awk '
    NR == 1 { base = $3; print "nodes\tranks\tseconds\tspeed-up\tefficiency" }
    { printf "%d\t%d\t%.1f\t%.2f\t%.2f\n", $1, $2, $3 / 1000, base / $3, base / $3 / $1 }' |
    tee "$results/scaling.tsv"
