#!/usr/bin/env bash
# What can be checked of the action and the workflows without running them.
# shellcheck source=tests/system/support.sh
source "$(dirname "$0")/support.sh"

need_packages shellcheck git yq
need_conda actionlint
action=$root/action/action.yml

say "actionlint accepts the workflows, and the test jobs' use of the action"
git init -q .
cp -r "$root/.github" "$root/action" .
for file in "$root"/tests/system/action/*.yml; do
  sed 's|owner/minictk/action@test|./action|' "$file" > ".github/workflows/test-${file##*/}"
done
actionlint

# actionlint reads only an action's inputs and outputs, so its steps are given to it as a reusable workflow's.
say "actionlint accepts the action's steps"
{
  printf '%s\n' 'on:' '  workflow_call:' '    inputs:'
  sed -n '/^inputs:/,/^outputs:/s/^  \([a-z0-9-]*\):$/      \1: {type: string}/p' "$action"
  printf '%s\n' 'jobs:' '  action:' '    runs-on: ubuntu-latest'
  sed -n '/^  steps:/,$s/^/  /p' "$action"
} > .github/workflows/steps.yml
actionlint .github/workflows/steps.yml

say "other actions are pinned by commit"
if grep -rhE '^[ -]*uses:' "$action" "$root/.github" | grep -vE 'uses: (\./|[^ ]+@[0-9a-f]{40} )'; then
  fail "these are not pinned"
fi

say "a workflow runs every suite that needs NVIDIA's files"
named=" $(yq -r '.jobs.nvidia.strategy.matrix | (.suites // [])[], (.include // [])[].suites' "$root"/.github/workflows/{ci,weekly}.yml | paste -sd ' ') "
for script in "$root"/tests/system/*.sh; do
  grep -qE '^ *need_(arm_)?cuda' "$script" || continue
  [[ ! -x $script || $named == *" $(basename "$script" .sh) "* ]] || fail "no workflow runs $script"
done

say "both of minictk's steps get every input, under its own name"
while read -r name; do
  variable=INPUT_${name//-/_}
  for step in plan install; do
    sed -n "/^      id: $step\$/,/^      run:/p" "$action" | grep -xF "        ${variable^^}: \${{ inputs.$name }}" > /dev/null ||
      fail "the step '$step' does not get $name"
  done
done < <(sed -n '/^inputs:/,/^outputs:/s/^  \([a-z0-9-]*\):$/\1/p' "$action" | grep -vx minictk-path)
