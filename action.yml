name: Set up CUDA with cuda-shim
description: Installs one release of CUDA without root, and makes the job's later steps find it.

inputs:
  cuda:
    description: The release, such as "13.0" or "12.9". Quote it, or YAML reads 13.0 as 13.
    required: true
  cudnn:
    description: Whether to install cuDNN too.
    default: "false"
  require:
    description: More components, separated by commas, such as "cublas,nccl".
    default: ""
  arch:
    description: The GPU architectures to build for, such as "80,90". A runner has no GPU to ask.
    default: ""
  cache:
    description: Whether to keep the downloads in the repository's cache of actions.
    default: "false"

outputs:
  prefix:
    description: The environment that holds CUDA.
    value: ${{ steps.set-up.outputs.prefix }}

runs:
  using: composite
  steps:
    - if: inputs.cache == 'true'
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/cuda-shim-cache
        # A key cannot hold the commas of `require`.
        key: cuda-shim-${{ runner.arch }}-${{ github.job }}-${{ hashFiles('.github/workflows/*', '**/cuda-shim.toml') }}-${{ strategy.job-index }}
    - id: set-up
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/github-action"'
      env:
        ACTION_REF: ${{ github.action_ref }}
        INPUT_CUDA: ${{ inputs.cuda }}
        INPUT_CUDNN: ${{ inputs.cudnn }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_ARCH: ${{ inputs.arch }}
