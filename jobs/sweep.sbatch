#!/usr/bin/env bash
# A sweep, requeued before each time limit until it is done:
#   jobs/submit --ntasks=64 jobs/sweep.sbatch STUDY.yaml -o STUDY.h5 [--seeds N]...
#SBATCH --job-name=pnsim-sweep
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=jobs/common.sh
source "${PNSIM_JOBS:=${SLURM_SUBMIT_DIR:-$PWD}/jobs}/common.sh"
run_until_done sweep "$@"
