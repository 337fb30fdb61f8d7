# shellcheck shell=bash
# shellcheck source=jobs/site.sh
source "$PNSIM_JOBS/site.sh"

# Without --ntasks, Slurm leaves SLURM_NTASKS unset, even for a job that holds whole hosts.
require_tasks() {
    [[ -z ${SLURM_NTASKS:-} ]] || return 0
    echo "pnsim: the number of ranks is unknown, because SLURM_NTASKS is not set. Submit the job" \
        "with --ntasks=N, as in: jobs/submit --ntasks=64 SCRIPT ARGUMENTS" >&2
    exit 2
}

# Runs `pnsim ARGUMENTS --resume` on the job's tasks. Slurm's warning before the time limit becomes
# a checkpoint and a requeue; a job that is cancelled stays cancelled.
run_until_done() {
    local warned=false status=0 launcher
    require_tasks
    launch "$SLURM_NTASKS" "$pnsim" "$@" --resume &
    launcher=$!
    trap 'warned=true; kill -USR1 "$launcher"' USR1
    wait "$launcher" || status=$?
    if $warned; then
        status=0
        wait "$launcher" || status=$? # the signal cut the first wait short
        # 138 is death by USR1, which came before pnsim could listen for it.
        ((status != 3 && status != 138)) || exec scontrol requeue "$SLURM_JOB_ID"
    fi
    return "$status"
}
