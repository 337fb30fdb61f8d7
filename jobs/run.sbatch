#!/usr/bin/env bash
# One run, requeued before each time limit until it is done:
#   jobs/submit --ntasks=64 jobs/run.sbatch CONFIG -o RUN.h5 [--set KEY=VALUE]...
#SBATCH --job-name=pnsim-run
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=jobs/common.sh
source "${PNSIM_JOBS:=${SLURM_SUBMIT_DIR:-$PWD}/jobs}/common.sh"
run_until_done run "$@"
