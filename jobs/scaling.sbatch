#!/usr/bin/env bash
# How a many-chip map scales with the ranks, under Slurm or plain mpirun:
#   jobs/submit --ntasks=64 jobs/scaling.sbatch strong|weak FOLDER [RANKS...] [--set KEY=VALUE]...
#   jobs/scaling.sbatch strong|weak FOLDER 1 2 4
# Strong scaling keeps one machine. Weak scaling gives each rank a map, and chips, of that size.
# The runs stay in FOLDER, so the same command continues a study that was cut short.
#SBATCH --job-name=pnsim-scaling
#SBATCH --time=1:00:00
set -euo pipefail
[[ -v SLURM_JOB_ID ]] && default=$SLURM_SUBMIT_DIR/jobs || default=$(dirname "$0")
# shellcheck source=jobs/common.sh
source "${PNSIM_JOBS:=$default}/common.sh"

side=${SIDE:-512}
if (($# < 2)) || [[ $1 != strong && $1 != weak ]]; then
    echo "usage: scaling.sbatch strong|weak FOLDER [RANKS...] [--set KEY=VALUE]..." >&2
    exit 2
fi
kind=$1 folder=$2 counts=()
shift 2
while [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; do
    counts+=("$1")
    shift
done
if ((${#counts[@]} == 0)); then
    [[ ! -v SLURM_JOB_ID ]] || require_tasks
    for ((ranks = 1; ranks <= ${SLURM_NTASKS:-$(nproc)}; ranks *= 2)); do counts+=("$ranks"); done
fi

mkdir -p "$folder"
for ranks in "${counts[@]}"; do
    [[ $kind == weak ]] && rows=$((side * ranks)) || rows=$side
    (launch "$ranks" "$pnsim" run "$PNSIM_JOBS/scaling.yaml" -o "$folder/$kind-$ranks.h5" --resume \
        --set "kohonen.map=[$rows, $side]" --set "machine.pns=$((rows * side))" "$@") >/dev/null
done

for ranks in "${counts[@]}"; do
    "$pnsim" show "$folder/$kind-$ranks.h5"
done | LC_ALL=C awk -v kind="$kind" '
    BEGIN { printf "%6s %10s %9s %11s %14s\n", "ranks", "seconds", "speed-up", "efficiency", "communication" }
    $1 == "ranks" { ranks = $2; gsub(",", "", ranks) }
    $1 == "train_seconds" { seconds = $2 }
    $1 == "communication_share" {
        if (!first_ranks) { first_ranks = ranks; first_seconds = seconds }
        growth = ranks / first_ranks
        speed_up = first_seconds / seconds * (kind == "weak" ? growth : 1)
        printf "%6d %10.3f %9.2f %10.0f%% %13.0f%%\n", ranks, seconds, speed_up,
               100 * speed_up / growth, 100 * $2
    }' | tee "$folder/$kind.txt"
