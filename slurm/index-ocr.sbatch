#!/bin/bash
# As index.sbatch, but some of the nodes have the Slurm feature "ocr", and only those recognise text.
#
#     sbatch --account=ACCOUNT slurm/index-ocr.sbatch PATH... -o INDEX [OPTION...]
#
# For another feature or more such nodes:
#
#     OCR_FEATURE=bigmem sbatch --nodes=16 --constraint='bigmem*4' ...
#
# Submit it from Windrow's folder, or set WINDROW_HOME to that folder.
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
exec bash "${WINDROW_HOME:-$SLURM_SUBMIT_DIR}/slurm/index.sbatch" index --steer "ocr=${OCR_FEATURE:-ocr}" "$@"
