name: fatcheck
description: Check the GPU fat binaries in a build, and comment on the PR with sizes and target coverage.
branding:
  icon: cpu
  color: red

# An input that the config file can also set has no default here, since a default would win over the file.
inputs:
  path:
    description: Files, folders and packages to scan, one glob a line. A line that matches nothing is an error.
  artifact:
    description: Names or patterns of this run's artifacts to download and scan, one a line. A line that begins with "!" excludes what it matches.
  targets:
    description: The GPUs that this build must have code for. "auto" takes the config's list. With no list, only losses against the base fail.
    default: auto
  mode:
    description: '"all" checks, stores and comments. "scan" leaves out the comment. "report" merges stored reports into one comment.'
    default: all
  name:
    description: A name for this check, which must differ for each job of a matrix. Any text.
    default: default
  baseline:
    description: What to compare with, instead of the automatic base. It is a report, or the files, folders and packages of another build, one glob a line.
  require-baseline:
    description: '"auto" fails a PR if its baseline could not be looked for or read. "true" fails any PR without a baseline, and "false" none.'
    default: auto
  base-ref:
    description: A branch, tag or commit to compare with, instead of the automatic base. "merge-base" suits a build of the PR head.
  base-workflow:
    description: The workflow file that stores the baselines, if it is not this one.
  comment:
    description: 'When to comment on a PR: "always", "changes" or "never".'
    default: always
  comment-threshold:
    description: 'With "comment: changes", the least change of size that starts a comment, such as "1 MiB" or "2%".'
  size-map:
    description: 'How the size map is stored: "zip", "page" or "none". A page opens in the browser, but breaks download-artifact before v8.'
    default: zip
  github-token:
    description: The token that finds the baseline and writes the comment.
    default: ${{ github.token }}
  exclude:
    description: Paths to leave out, one glob a line. They add to the config's.
  config:
    description: The config file, if it is not .github/fatcheck.yml.
  fail-on:
    description: 'The findings that fail the check: "error", "warning", "new" or "never". The default is "error", unless the config sets it.'
  max-size:
    description: The limit on the total size of the files with GPU code, such as "500 MiB".
  max-growth:
    description: The limit on how much the files with GPU code grow against the base, such as "20 MiB" or "5%".
  max-file-size:
    description: The limit on the size of each shipped file with GPU code, such as "100 MB".
  min-rocm:
    description: The oldest ROCm release that must load the build, such as "6.2". Put it in quotes, or YAML reads 7.10 as 7.1.
  min-cuda:
    description: The oldest CUDA release that must load the build, such as "12.4". Put it in quotes.
  kernels:
    description: '"false" leaves kernels out of the report, which makes it smaller and the scan quicker.'
  retention-days:
    description: How long the report and the size map are kept. Unless set, the repository's setting applies.
  job-id:
    description: Leave this unset. It lets the step that merges legs tell which job stored which report.
    default: ${{ job.check_run_id }}

outputs:
  passed:
    description: Whether the check passed, as "true" or "false".
  report-path:
    description: The path of the JSON report. In report mode, it is a folder with one report for each leg.
  markdown-path:
    description: A file with the text of the comment.
  size:
    description: The size in bytes of the files with GPU code, as shipped.
  size-delta:
    description: The change of size against the base, in bytes. Empty with no base.
  targets:
    description: The targets that were found, sorted and separated by ";".
  changed-targets:
    description: The targets whose GPU code differs from the base, or is not known to be the same, sorted and separated by ";". With `targets`, each such GPU's processor and its name in the list. With no base, all. Host code is not covered.
  missing-targets:
    description: The targets that are missing or lost, or that lack a file or kernel, unless waived. They are sorted and separated by ";".

runs:
  using: node24
  main: dist/action.js
