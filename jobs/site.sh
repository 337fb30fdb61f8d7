# shellcheck shell=bash disable=SC2034
# Everything that depends on your cluster. The other files here need no changes.

# What sbatch needs, such as (--partition=compute --account=neuro).
site_sbatch=()

# Load what your MPI needs on a compute node, such as: module load openmpi

# `make install` sets the next three in the installed copy of this file.
# The program. Where it does not exist, the one on the PATH is used.
pnsim=${PNSIM:-$PNSIM_JOBS/../build/pnsim}
[[ -x $pnsim ]] || pnsim=pnsim
# The launcher of the MPI that pnsim was built with.
mpirun=mpirun
# How Slurm starts that MPI: pmix for Open MPI, and pmi2 for MPICH.
slurm_mpi=pmix

# Replaces the calling shell with RANKS ranks of a command: launch RANKS COMMAND...
launch() {
    if [[ -v SLURM_JOB_ID ]]; then
        exec srun --mpi="$slurm_mpi" --ntasks "$@" # or: exec "$mpirun" --bind-to none -n "$@"
    fi
    ((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    exec "$mpirun" -n "$@"
}
