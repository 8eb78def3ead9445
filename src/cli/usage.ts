export const USAGE = `fatcheck checks the GPU code in libraries, folders and packages.

Usage
  fatcheck scan <path...> [--base REPORT]     check a build, or a saved report again
  fatcheck diff <base> <head>                 each side is a path or a saved JSON report
  fatcheck explain <path...> [--target T] [--kernel REGEX]
                                              what is large, what spills, and what would save
                                              space, in a build or a saved report
  fatcheck extract <path...> --out DIR [--target T]
                                              write each image to a file of its own
Options
  --targets LIST        GPUs that every unit must serve, such as "gfx942;gfx1100"
  --exclude GLOB        paths to leave out; may be repeated
  --config FILE         default: .github/fatcheck.yml, if there is one
  --fail-on LEVEL       error (default), warning, new or never
  --max-size SIZE       limit on the files with GPU code, such as 500MiB
  --max-growth SIZE|N%  limit on their growth against the base
  --max-file-size SIZE  limit on each of them
  --min-rocm VERSION    the oldest ROCm that must load the build, such as 6.2
  --no-kernels          do not list kernels: faster, and a smaller report
  --jobs N              threads to use; default: one per core, up to 8
  --format FORMAT       text (default), json, markdown, html or junit
  --output FILE         write there instead of to stdout
  -h, --help            show this text
  -v, --version         show the version

Exit codes
  0 passed    1 a finding at or above --fail-on    2 could not do the job
  explain and extract exit 1 if the input is damaged or has nothing to show
`;
