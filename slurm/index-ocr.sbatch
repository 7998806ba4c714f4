#!/bin/bash
# As index.sbatch, but some of the nodes have the Slurm feature "ocr", and only those recognise text.
#
#     sbatch --account=ACCOUNT slurm/index-ocr.sbatch PATH... -o INDEX [OPTION...]
#
# For another feature or more such nodes:
#
#     OCR_FEATURE=bigmem sbatch --nodes=16 --constraint='bigmem*4' ...
#
# It takes index.sbatch from $WINDROW_HOME, or else from the folder of submission, or else from the installation.
#
#SBATCH --job-name=windrow-ocr
#SBATCH --nodes=3
#SBATCH --constraint=ocr*1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

[[ ${1-} == index ]] && shift
home=${WINDROW_HOME:-$SLURM_SUBMIT_DIR}
if [[ ! -f $home/slurm/index.sbatch ]]; then
    windrow=${WINDROW:-$(command -v windrow)}
    : "${windrow:?not found. Put it on the PATH, or set WINDROW to it.}"
    home=$(dirname "$(realpath "$windrow")")/../share/windrow
fi
exec bash "$home/slurm/index.sbatch" index --steer "ocr=${OCR_FEATURE:-ocr}" "$@"
