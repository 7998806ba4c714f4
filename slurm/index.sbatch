#!/bin/bash
# Indexes on some nodes, with a rank on each CPU as far as memory allows. Before the time limit the job commits,
# stops and requeues itself.
#
#     sbatch --account=ACCOUNT slurm/index.sbatch PATH... -o INDEX [OPTION...]
#     sbatch --account=ACCOUNT slurm/index.sbatch ocr INDEX QUERY
#
# It runs $WINDROW, or else the build in $WINDROW_HOME or in the folder of submission, or else windrow on the PATH.
# That may be an Apptainer image whose name ends in .sif, or a link to one.
# srun starts the ranks with SLURM_MPI_TYPE, or else the site's MpiDefault, or else pmix.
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
restarts=${SLURM_RESTART_COUNT:-0}
cpus_per_task=${SLURM_CPUS_PER_TASK:-1}
# A step that inherits these gets only its tasks' CPUs, and under --mem-per-cpu only their memory.
unset SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK SLURM_TRES_PER_TASK

# run_image IMAGE ARGUMENT...: an image sees only the folders that are bound into it, so each node binds all that are
# not its system's.
run_image() {
    local folder binds=${APPTAINER_BIND-}
    for folder in /*; do
        [[ $folder =~ ^/(bin|boot|dev|etc|lib(32|64|x32)?|proc|run|sbin|sys|tmp|usr|var)$ ]] && continue
        [[ -d $folder && -x $folder && $folder != *[,:]* ]] && binds+=${binds:+,}$folder
    done
    APPTAINER_BIND=$binds apptainer --silent run "$@"
}

# run_unpacked NAME IMAGE ARGUMENT...: Slurm's signals would kill the process that mounts an image, and with it the
# rank. So a node's ranks share one unpacked copy, which the first makes and the last removes.
run_unpacked() {
    local copy=${TMPDIR:-/tmp}/$1.$SLURM_STEP_ID.$SLURMD_NODENAME status=1
    shift
    # shellcheck disable=SC2016
    local unpack='[ -d "$0" ] || { apptainer --silent build --force --sandbox "$0.part" "$1" && mv "$0.part" "$0"; }'
    # The rank gets these signals too, and this shell must outlast it.
    trap : USR1 TERM
    mkdir --mode=700 "$copy" 2>/dev/null
    if [[ -O $copy && ! -L $copy ]] && exec 9<"$copy" && flock --shared 9 &&
        flock "$copy/lock" sh -c "$unpack" "$copy/root" "$1"; then
        run_image "$copy/root" "${@:2}" 9<&-
        status=$?
    else
        echo "Cannot unpack $1 into $copy. Set TMPDIR to a folder with room for it." >&2
    fi
    flock --unlock 9 && flock --nonblock 9 && rm -rf -- "$copy"
    return "$status"
}

# These two start Windrow: for a quick question, and as a rank.
launch=("$windrow")
launch_rank=("$windrow")
image=$(realpath -m -- "$windrow")
if [[ $image == *.sif ]]; then
    functions="$(declare -f run_image run_unpacked); \"\$0\" \"\$@\""
    launch=(bash -c "$functions" run_image "$image")
    # An attempt that was killed may have left a part of a copy, so each has a name of its own.
    launch_rank=(bash -c "$functions" run_unpacked "windrow-image.$SLURM_JOB_ID.$RANDOM$RANDOM" "$image")
    # The image has no sinfo.
    WINDROW_NODE_FEATURES=$(sinfo --all --noheader --Node --nodes="$SLURM_JOB_NODELIST" --format='%N %f' | xargs)
    export WINDROW_NODE_FEATURES
fi

mpi_type() {
    local type=${SLURM_MPI_TYPE:-$(scontrol show config | awk '$1 == "MpiDefault" && $3 != "none" { print $3 }')}
    [[ -z $type || $type == "(null)" ]] && type=pmix
    echo "$type"
}

# ranks_of_nodes COMMAND ARGUMENT...: prints "NODE RANKS" for each node, as --ntasks-per-node says, or else as its
# CPUs and its memory allow.
ranks_of_nodes() {
    # Each node answers for itself. A wrong argument gives one rank, which then reports it.
    # shellcheck disable=SC2016
    local ask='echo "$SLURMD_NODENAME $SLURM_CPUS_ON_NODE $("$@" 2>/dev/null || echo 1)"'
    srun --mpi=none --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
        --cpu-bind=none sh -c "$ask" sh "${launch[@]}" "$1" --ranks-that-fit "${@:2}" </dev/null |
        sort --version-sort | awk -v each="$cpus_per_task" -v chosen="${SLURM_NTASKS_PER_NODE-}" 'NF == 3 {
            ranks = int($2 / each)
            print $1, (chosen ? chosen : ranks < 1 ? 1 : ranks > $3 ? $3 : ranks)
        }'
}

# start_ranks SRUN_OPTION... PROGRAM ARGUMENT...
start_ranks() {
    # The others must end when a rank dies, but not before one that failed has recorded why.
    srun --mpi="$(mpi_type)" --kill-on-bad-exit=0 --wait=20 --cpu-bind=none "$@"
}

# start_fitted_ranks "NODE RANKS lines" COMMAND ARGUMENT...
start_fitted_ranks() {
    local count total most
    read -r count total most < <(awk 'NF { ++n; sum += $2; if ($2 > most) most = $2 }
                                      END { print n + 0, sum + 0, most + 0 }' <<<"$1")
    if ((count == 0)); then
        echo "The nodes did not say how many ranks they hold." >&2
        return 1
    elif ((total == count * most)); then
        start_ranks --nodes="$count" --ntasks="$total" --ntasks-per-node="$most" \
            --nodelist="$(cut -d ' ' -f 1 <<<"$1" | paste -s -d ,)" "${launch_rank[@]}" "${@:2}"
    else
        local hostfile status=0
        hostfile=$(mktemp) || return
        tr ' ' '*' <<<"$1" >"$hostfile"
        # Slurm 24.11 refuses --nodes with this distribution.
        SLURM_HOSTFILE=$hostfile SLURM_JOB_NUM_NODES=$count start_ranks --ntasks="$total" --distribution=arbitrary \
            "${launch_rank[@]}" "${@:2}" || status=$?
        rm -f "$hostfile"
        return "$status"
    fi
}

# read_status INDEX: sets `json` to the index's status. Sets `state` to the state in it if that is of this Slurm job,
# and `attempt` to how often the job had been restarted by then. Both are empty if it is another job's.
read_status() {
    json=$("${launch[@]}" status --json -- "$1" 2>/dev/null) || json=
    state=
    attempt=
    if [[ $json =~ \"state\":\"([a-z]+)\".*\"slurm.job\":\"$SLURM_JOB_ID\",\"slurm.restarts\":\"([0-9]+) ]]; then
        state=${BASH_REMATCH[1]}
        attempt=${BASH_REMATCH[2]}
    fi
}

# judge_attempt INDEX SRUN_STATUS: sets `state` to how this attempt ended, and `status` to its exit status.
# srun's own status will not do: under cgroups it is 1 once any process was killed for memory, even a parser that
# the job has done without.
judge_attempt() {
    status=$2
    read_status "$1"
    if ((status == 0)); then
        state="done"
    elif [[ $attempt != "$restarts" ]]; then
        # This attempt wrote no status: it was refused, or a signal came first.
        state=failed
        ((status == 75 || status > 128)) && state=dead
    fi

    case $state in
    # No rank is left, whatever the status has last heard.
    running) state=dead ;;
    stopped) status=75 ;;
    failed | cancelled) ((status == 2)) || status=1 ;;
    done)
        if ((status != 0 && status != 3)); then
            status=0
            if [[ $json == *'"strict":"true"'* &&
                $("${launch[@]}" search --count -- "$1" status:trouble) != 0 ]]; then
                status=3
            fi
        fi
        ;;
    esac
}

# scancel stops the ranks too, and such a job must not come back.
is_still_running() {
    [[ $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T) == RUNNING* ]]
}

# scaling.sbatch sources this file, for all that is above.
[[ ${BASH_SOURCE[0]} == "$0" ]] || return 0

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

read_status "$index"
if [[ $state == cancelled ]]; then
    echo "Not run again: the job was cancelled while it waited in the queue." >&2
    exit 1
fi

before=$(committed)
if [[ -n ${SLURM_NTASKS-} ]]; then
    # The user has chosen the number of ranks. srun does not inherit --cpus-per-task in every version.
    options=(--ntasks="$SLURM_NTASKS")
    ((cpus_per_task > 1)) && options+=(--cpus-per-task="$cpus_per_task")
    start_ranks "${options[@]}" "${launch_rank[@]}" "$@"
else
    start_fitted_ranks "$(ranks_of_nodes "$@")" "$@"
fi
judge_attempt "$index" $?

# Running again would not change any other ending.
[[ $state == stopped || $state == dead ]] || exit "$status"
is_still_running || exit "$status"

if [[ -n $(comm -13 <(echo "$before") <(committed)) ]]; then
    most_restarts=100
elif [[ $state == dead ]]; then
    # It takes more than one death to find the file that causes them.
    most_restarts=10
else
    echo "Not requeued: the job stopped before it committed anything new. Submit it with more time." >&2
    exit "$status"
fi
if ((restarts >= most_restarts)); then
    echo "Not requeued: the job has run $((restarts + 1)) times. Submit it again to go on." >&2
    exit "$status"
fi
echo "Requeueing, to go on from the last commit." >&2
scontrol requeue "$SLURM_JOB_ID"
exit "$status"
