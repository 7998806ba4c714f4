#!/bin/bash
# Indexes on every core of some nodes. Before the time limit the job commits, stops and requeues itself.
#
#     sbatch --account=ACCOUNT slurm/index.sbatch PATH... -o INDEX [OPTION...]
#     sbatch --account=ACCOUNT slurm/index.sbatch ocr INDEX QUERY
#
# It runs $WINDROW, or else the build in $WINDROW_HOME or in the folder of submission, or else windrow on the PATH.
# SLURM_MPI_TYPE replaces pmix, as with pmi2 for MPICH.
# Options to sbatch, such as --nodes=32, override those below.
#
#SBATCH --job-name=windrow
#SBATCH --nodes=3
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u
shopt -s nullglob

built=${WINDROW_HOME:-$SLURM_SUBMIT_DIR}/build/bin/windrow
windrow=${WINDROW:-$(command -v "$built" || command -v windrow || true)}
: "${windrow:?not found. Put it on the PATH, or set WINDROW to it.}"
[[ ${1-} == index || ${1-} == ocr ]] || set -- index "$@"

index=${2-}
previous=
for word in "$@"; do
    [[ $1 == ocr || $word == -- ]] && break
    [[ $previous == -o || $previous == --output ]] && index=$word
    [[ $word == --output=* ]] && index=${word#*=}
    [[ $word == -o?* ]] && index=${word#-o}
    previous=$word
done

# Each committed run has a catalog, and each merged segment a record.
committed() {
    printf '%s\n' "$index"/catalog/*.h5 "$index"/segments/*/*.json | sort
}

before=$(committed)
# The others must end when a rank dies, but not at once: a signal's status would hide that of a plain failure.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=0 --wait=20 --cpu-bind=none \
    --ntasks="${SLURM_NTASKS:-$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%C)}" "$windrow" "$@"
status=$?

# 75 is a clean stop, and above 128 a rank was killed. Running again would not change any other ending.
((status == 75 || status > 128)) || exit "$status"
# scancel stops the ranks too.
[[ $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T) == RUNNING ]] || exit "$status"

if [[ -n $(comm -13 <(echo "$before") <(committed)) ]]; then
    most_restarts=100
elif ((status > 128)); then
    # It takes more than one death to find the file that causes them.
    most_restarts=10
else
    echo "Not requeued: the job stopped before it committed anything new. Submit it with more time." >&2
    exit "$status"
fi
if ((${SLURM_RESTART_COUNT:-0} >= most_restarts)); then
    echo "Not requeued: the job has run $((SLURM_RESTART_COUNT + 1)) times. Submit it again to go on." >&2
    exit "$status"
fi
echo "Requeueing, to go on from the last commit." >&2
scontrol requeue "$SLURM_JOB_ID"
exit "$status"
