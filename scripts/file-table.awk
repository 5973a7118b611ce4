# For scripts/draw-tables: the rows of pins/files.tsv, with those of the minor version `series` added. It reads the parts
# of pins/components.json, the table as it is, and the entries of that version's archives.

# A header as it is included. CCCL has thousands, so each of its large folders stands for all that it holds.
function header(path) {
  sub(/^cccl\//, "", path)
  return match(path, /^(cub|cuda|thrust)\//) ? substr(path, 1, RLENGTH) "*" : path
}

# The name by which a build misses a file; empty for one that is no header, library or program.
function name_of(path, version,    name, numbers) {
  if (path ~ /(^|\/)(samples|share|man|doc|docs|cmake|pkgconfig|pkg-config)\//) return ""
  if (match(path, /(^|\/)include\//)) return header(substr(path, RSTART + RLENGTH))
  name = path
  sub(/.*\//, "", name)
  if (path ~ /\/stubs\//) return name ~ /^lib(cuda|nvidia-ml)\.so$/ ? "stubs/" name : ""
  if (path !~ /(^|\/)(bin|lib|lib64|libdevice|tools|compute-sanitizer)\//) return ""
  if (!match(name, /\.so\.[0-9.]+$/)) return name
  # Numbers that follow the component's version, or are a year, are left out.
  numbers = substr(name, RSTART + 4)
  return index(version ".", numbers ".") == 1 || numbers + 0 >= 2000 ? substr(name, 1, RSTART + 2) : name
}

# The last part that holds the path, or else the component itself.
function holder_of(component, path,    i, holder) {
  holder = component
  for (i = 1; i <= parts; i++) if (whole[i] == component && path ~ pattern[i]) holder = part[i]
  return holder
}

function order(minor,    numbers) {
  split(minor, numbers, ".")
  return numbers[1] * 1000 + numbers[2]
}

function add_include(row, other) {
  if (!((row, other) in is_listed)) includes[row] = includes[row] " " other
  is_listed[row, other]
}

FILENAME == ARGV[1] {
  for (i = 3; i <= NF; i++) {
    part[++parts] = $1; whole[parts] = $2; pattern[parts] = "^" $i "(/|$)"
    gsub(/\*/, ".*", pattern[parts])
  }
  next
}

FILENAME == ARGV[2] {
  if (/^#/) next
  row = $1 "\t" $2
  first[row] = $3; last[row] = $4; gone[row] = $5; known[$1]
  if ($5 == "-" && $1 !~ /\.a$/ && order($3) <= order(series)) expected[$2]++
  count = split($6, others, " ")
  for (i = 1; i <= count; i++) add_include(row, others[i])
  next
}

(name = name_of($3, $2)) != "" {
  component = series + 0 < 13 ? holder_of($1, $3) : $1
  row = name "\t" component
  if (!(row in first) || order(series) < order(first[row])) first[row] = series
  if (!(row in last) || order(series) > order(last[row])) last[row] = series
  if (!(row in gone) || order(gone[row]) <= order(last[row])) gone[row] = "-"
  if (!(row in is_seen)) seen[component]++
  is_seen[row]; known[name]; had[name]
  if ($4 == "") next
  # An include may start at the header's own folder.
  folder = name; sub(/[^\/]*$/, "", folder)
  beside = folder $4
  while (sub(/[^\/]+\/\.\.\//, "", beside)) continue
  if (header($4) != name) add_include(row, header($4))
  if (header(beside) != name) add_include(row, header(beside))
}

END {
  for (row in first) {
    split(row, key, "\t")
    # A stand-in may lack its static libraries, or most of an archive, and then proves nothing.
    is_lacking = !(key[1] in had) && key[1] !~ /\.a$/ && seen[key[2]] > 0 && seen[key[2]] >= 0.75 * expected[key[2]]
    if (is_lacking && order(series) > order(last[row]) && (gone[row] == "-" || order(series) < order(gone[row]))) gone[row] = series
    list = ""
    for (i = split(includes[row], others, " "); i > 0; i--) if (others[i] in known) list = " " others[i] list
    print row "\t" first[row] "\t" last[row] "\t" gone[row] (list == "" ? "" : "\t" substr(list, 2))
  }
}
