#!/bin/bash
# As index.sbatch, but some of the nodes have the Slurm feature "ocr", and only those recognise text.
#
#     sbatch --account=ACCOUNT slurm/index-ocr.sbatch PATH... -o INDEX [OPTION...]
#
# For another feature or more such nodes:
#
#     OCR_FEATURE=bigmem sbatch --nodes=16 --constraint='bigmem*4' ...
#
# It takes index.sbatch from $WINDROW_HOME, or else from the folder of submission, or else from the installation
# or image.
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
script=${WINDROW_HOME:-$SLURM_SUBMIT_DIR}/slurm/index.sbatch
set -- index --steer "ocr=${OCR_FEATURE:-ocr}" "$@"
[[ -f $script ]] && exec bash "$script" "$@"

windrow=${WINDROW:-$(command -v windrow)}
: "${windrow:?not found. Put it on the PATH, or set WINDROW to it.}"
windrow=$(realpath "$windrow")
[[ $windrow == *.sif ]] || exec bash "${windrow%/*}/../share/windrow/slurm/index.sbatch" "$@"
script=$(apptainer --silent exec "$windrow" cat /usr/share/windrow/slurm/index.sbatch) || exit
exec bash <(printf '%s\n' "$script") "$@"
