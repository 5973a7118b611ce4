#include <algorithm>
#include <chrono>

#include "base/limits.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "detect/probe.hpp"
#include "detect/python/python.hpp"

// Scans every library of every package. That is too slow to do in each run, so the result is cached
// as rows of text.
namespace minictk::detect {
namespace {

/// Limits the scan, since a folder on PYTHONPATH may be a whole checkout, data included.
constexpr std::size_t most_files = 1'000'000;

/// Returns the GPUs that PyTorch was built for. Its library holds them as one string, such as "sm_75
/// sm_80 compute_80".
std::string torch_gpus_in(const sys::Path& library) {
    const auto real = sys::real_path(library);
    if (!sys::status(real).is_file()) return {};
    const auto bytes = sys::read_file(real, 1024 * limits::mib);
    const std::string start("\0sm_", 4);
    std::string longest;
    for (auto at = bytes.find(start); at != std::string::npos; at = bytes.find(start, at + 1)) {
        const auto text =
            bytes.substr(at + 1, std::min<std::size_t>(bytes.find('\0', at + 1) - at - 1, 1000));
        const auto is_gpu = [](const std::string& word) {
            return any_glob_matches({"sm_[2-9][0-9]", "sm_1[0-9][0-9]", "sm_*[0-9][af]", "compute_[0-9]*"},
                                    word);
        };
        if (text.size() > longest.size() && std::ranges::all_of(split(text, " "), is_gpu)) longest = text;
    }
    return longest;
}

class Scanner {
public:
    Scanner(const PythonFiles& files, const Variables& environment)
        : files_(files), environment_(environment) {}

    std::string rows() {
        std::set<std::string> seen;
        if (!files_.torch.empty() && seen.insert("torch").second) read("torch", files_.torch);
        for (const auto& folder : files_.folders) {
            for (const auto& entry : entries_of(folder)) {
                // A wheel keeps its bundled libraries in `NAME.libs`, and a module may be a
                // single `.so` file.
                const auto name = entry.substr(0, entry.find('.'));
                const bool is_package = name == entry || entry.ends_with(".libs") || entry.ends_with(".so");
                if (is_package && !name.empty() && name.find('-') == std::string::npos &&
                    (seen.insert(entry).second || name == "nvidia"))
                    read(name, folder / sys::native(entry));
            }
        }
        if (!files_.torch.empty()) add({"gpus", torch_gpus_in(files_.torch / "lib" / "libtorch_python.so")});
        return std::move(rows_);
    }

private:
    void add(const std::vector<std::string>& cells) {
        if (std::ranges::all_of(cells, is_plain_text)) rows_ += join(cells, "\t") + '\n';
    }

    void read(const std::string& package, const sys::Path& path) {
        namespace fs = std::filesystem;
        read_file(package, path);
        std::error_code unreadable;
        fs::recursive_directory_iterator at(path, fs::directory_options::skip_permission_denied, unreadable);
        for (; at != end(at) && ++count_ < most_files; at.increment(unreadable)) {
            const auto name = sys::text(at->path().filename());
            if (name.starts_with('.') || is_among(name, {"__pycache__", "include", "site-packages", "stubs"}))
                at.disable_recursion_pending();
            read_file(package, at->path());
        }
    }

    void read_file(const std::string& package, const sys::Path& file) {
        const auto name = sys::text(file.filename());
        if (package == "triton" && name.starts_with("ptxas") &&
            sys::find_program(sys::text(file), environment_)) {
            const auto words = split(
                line_with(sys::run_captured(file, {"--version"}, environment_).output, "release "), " ,");
            if (words.size() > 1) add({"ptxas", words[1]});
        }
        if (!name.ends_with(".so") && name.find(".so.") == std::string::npos) return;
        // The dependencies of NVIDIA's own libraries are not scanned, since they are installed with
        // those libraries.
        if (is_nvidias(name)) return add({"has", name, sys::text(file)});
        if (package == "nvidia" && file.parent_path().filename() == "lib") return;
        // Only dependencies outside the package folders are followed. A library inside them is scanned as
        // part of its own package.
        const auto is_outside = [&](const sys::Path& library) {
            const auto text = sys::text(library.lexically_normal());
            return std::ranges::none_of(
                files_.folders, [&](const auto& folder) { return text.starts_with(sys::text(folder / "")); });
        };
        for (const auto& [library, found] : loader_.nvidia_libraries(sys::real_path(file), is_outside))
            add({"links", package, name, library, sys::text(found)});
    }

    const PythonFiles& files_;
    const Variables& environment_;
    Loader loader_{{}};
    std::string rows_;
    std::size_t count_ = 0;
};

/// Returns a cache key that changes when a package is added, removed or replaced. Returns an empty string if
/// the last change was so recent that a further change could get the same modification time.
std::string fingerprint(const PythonFiles& files) {
    const auto now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
    auto text =
        fmt::format("packages, as minictk {} reads them, with {}", MINICTK_VERSION, sys::text(files.torch));
    auto folders = files.folders;
    if (sys::is_present(files.place.root / "conda-meta")) folders.push_back(files.place.root / "conda-meta");
    for (const auto& folder : folders) {
        text += '\n' + sys::text(folder);
        for (const auto& entry : entries_of(folder)) {
            // Only the times of entries with a dot in their names count, such as `.dist-info` folders.
            // Python changes a package's own folder when it first compiles the package, but never
            // changes its metadata.
            const auto status = sys::status(folder / sys::native(entry));
            const bool counts = entry.find('.') != std::string::npos;
            if (entry == "__pycache__") continue;
            if (status.mtime >= now - 1 && counts) return {};
            text += fmt::format("\n{} {}", entry, counts ? status.mtime : 0);
        }
    }
    return text;
}

}  // namespace

Scan scan_packages(const PythonFiles& files, const Variables& environment, const Memory& memory) {
    const auto key = memory.recall ? fingerprint(files) : "";
    auto rows = key.empty() ? std::nullopt : memory.recall(key);
    if (!rows) {
        rows = Scanner(files, environment).rows();
        if (!key.empty() && memory.keep) memory.keep(key, *rows);
    }
    Scan scan;
    for (const auto& row : split(*rows, "\n")) {
        auto cells = split(row, "\t");
        cells.resize(5);
        if (cells[0] == "links") scan.links.push_back({cells[1], cells[2], cells[3], sys::native(cells[4])});
        if (cells[0] == "has") scan.bundled.emplace(cells[1], sys::native(cells[2]));
        if (cells[0] == "gpus") scan.torch_gpus = cells[1];
        if (cells[0] == "ptxas" && Version::parse(cells[1]) > Version::parse(scan.tritons_cuda))
            scan.tritons_cuda = cells[1];
    }
    return scan;
}

}  // namespace minictk::detect
