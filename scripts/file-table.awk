# For scripts/draw-tables: from the parts of pins/components.json and the archives' entries to the rows of pins/files.tsv.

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

NR == FNR {
  for (i = 3; i <= NF; i++) {
    part[++parts] = $1; whole[parts] = $2; pattern[parts] = "^" $i "(/|$)"
    gsub(/\*/, ".*", pattern[parts])
  }
  next
}

{
  if (!($1 in order)) { order[$1] = ++count; series[count] = $1 }
  if ((name = name_of($4, $3)) == "") next
  row = name "\t" ($1 + 0 < 13 ? holder_of($2, $4) : $2)
  if (!(row in first)) first[row] = $1
  if (!(($1, name) in had)) size[$1, $2]++
  last[row] = $1; archive[row] = $2; known[name]; had[$1, name]
  if ($5 == "") next
  # An include may start at the header's own folder.
  folder = name; sub(/[^\/]*$/, "", folder)
  beside = folder $5
  while (sub(/[^\/]+\/\.\.\//, "", beside)) continue
  for (i = 1; i <= 2; i++) {
    other = header(i == 1 ? $5 : beside)
    if (other != name && !((row, other) in is_listed)) { is_listed[row, other]; includes[row] = includes[row] " " other }
  }
}

END {
  for (row in first) {
    split(row, key, "\t")
    gone = "-"
    # A stand-in may lack its static libraries, or most of an archive, and then proves nothing.
    for (i = count; i > order[last[row]] && key[1] !~ /\.a$/; i--)
      if (size[series[i], archive[row]] >= 0.75 * size[last[row], archive[row]]) gone = (series[i], key[1]) in had ? "-" : series[i]
    list = ""
    for (i = split(includes[row], others, " "); i > 0; i--) if (others[i] in known) list = " " others[i] list
    print row "\t" first[row] "\t" last[row] "\t" gone (list == "" ? "" : "\t" substr(list, 2))
  }
}
