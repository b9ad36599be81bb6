name: Deconflict
description: Check a pull request against its target and the other open pull requests

inputs:
  token:
    description: A token that can read the repository's contents and pull requests
    default: ${{ github.token }}
  config:
    description: The path of a config file, which is read from the target branch and never from the pull request
    default: ""
  logical:
    description: "`off`, `warn` or `block`; by default the config file's setting, else `warn`"
    default: ""

outputs:
  outcome:
    description: "`clean`, `conflict` or `unknown`, against the target alone"
    value: ${{ steps.check.outputs.outcome }}

runs:
  using: composite
  # Both steps keep out of the workspace, where the job may have checked the pull request out.
  steps:
    - name: Install Deconflict
      shell: bash
      working-directory: ${{ github.action_path }}
      # No install script runs, so SQLite is not built. The type packages are not installed, and not needed.
      run: |
        npm ci --omit=dev --ignore-scripts
        node node_modules/typescript/bin/tsc --noCheck --types ""
    - name: Check the pull request
      id: check
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_LOGICAL: ${{ inputs.logical }}
      run: node scripts/action.mjs
