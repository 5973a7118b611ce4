# For scripts/draw-tables: from one of conda-forge's packages to lines of release, component and version.

# The components that a package of that version stands for. The compiler's parts are components from CUDA 13 on.
def components($version):
  (gsub("-"; "_") | sub("_linux_64$"; "") | sub("^cuda_nvvm"; "libnvvm")) as $name
  | $name, ($name | sub("_(dev|impl|tools)$"; "")), (select($name == "cuda_nvcc") | $known[0].parts | keys[])
  | . as $component
  | select($known[0].toolkit | index($component))
  | select($known[0].parts[$component] == null or ($version | split(".")[0] | tonumber) >= 13);

select(.name != "cuda-cccl-impl") | .name as $name | .version as $version | .depends[] | split(" ")
| if $name | test("^cuda-(compiler|libraries|libraries-dev|command-line-tools|visual-tools)$") then
    # These packages have a release's version, and name the versions of its components.
    (.[1] // "" | rtrimstr(".*")) as $own | .[0] | components($own) | [$version, ., $own]
  else
    # Any other tells only its minor version of CUDA.
    select(.[0] == "cuda-version") | (.[1] | capture("^>=(?<minor>[0-9]+\\.[0-9]+)").minor) as $minor
    | $name | components($version) | [$minor, ., $version]
  end
| @tsv
