# shellcheck shell=bash
# Puts the programs that tests/install-tools takes from conda-forge on the PATH.
heatline_tools=${HEATLINE_TOOLS:-$HOME/.cache/heatline-test-tools}
PATH=$PATH:$heatline_tools/nvim/bin
export HEATLINE_CODE_SERVER=${HEATLINE_CODE_SERVER:-$heatline_tools/code-server/bin/code-server}
