#include <algorithm>

#include "base/limits.hpp"
#include "base/sys/folder.hpp"
#include "base/sys/process.hpp"
#include "detect/python/python.hpp"
#include "detect/sources/sources.hpp"

// Which files of a folder are its sources.
namespace minictk::detect {
namespace {

/// Whether a build, a package manager or minictk created the folder. An in-source build, which has a
/// CMakeLists.txt, does not count.
bool is_generated(const sys::Path& folder) {
    const auto has = [&](const std::string& name) { return sys::is_present(folder / name); };
    return std::ranges::any_of(source_rules().marks_of_skipped_folders, has) && !has("CMakeLists.txt");
}

bool has_word(const std::string& name, const std::vector<std::string>& words) {
    return std::ranges::any_of(split(lowercase(name), "-_. "),
                               [&](const std::string& word) { return is_among(word, words); });
}

/// Returns the paths below `root` that git ignores; empty outside a checkout. A folder's path ends in a
/// slash.
std::set<std::string> ignored_by_git(const sys::Path& root, const Variables& environment,
                                     const Reporter& reporter) {
    // core.fsmonitor is cleared because a checkout's settings could name a program there, which git would
    // run.
    const std::vector<std::string> arguments{
        "-C", sys::text(root), "-c",        "core.fsmonitor=",    "ls-files",
        "-z", "--others",      "--ignored", "--exclude-standard", "--directory"};
    const auto git = sys::find_program("git", environment);
    const auto [exit_code, output] = git ? sys::run_captured(*git, arguments, environment) : sys::Finished{1};
    if (exit_code == 0) {
        const auto paths = split(output, std::string_view("\0\n", 2));  // a warning ends its line
        return {paths.begin(), paths.end()};
    }
    if (sys::is_present(root / ".git"))
        reporter.note("reading the files that git ignores too, since " +
                      (git ? "git says: " + output.substr(0, output.find('\n')) : "git is not on PATH"));
    return {};
}

struct TreeWalk {
    /// `folder` is empty or ends in a slash.
    void visit(const std::string& folder, bool is_extra) {
        reporter.check();
        const auto& rules = source_rules();
        std::set<std::string> subfolders;
        const auto first = std::ssize(files);
        std::error_code error;
        for (std::filesystem::directory_iterator entry(root / sys::native(folder), error), end;
             entry != end && ++entries <= limits::tree_entries; entry.increment(error)) {
            const auto name = sys::text(entry->path().filename());
            const auto path = folder + name;
            if (ignored.contains(path) || ignored.contains(path + '/')) continue;
            std::error_code unknown;  // set for a dangling link, for example
            if (entry->is_directory(unknown)) {
                if (any_glob_matches(rules.skipped_folders, lowercase(name)) || is_generated(*entry))
                    continue;
                if (!entry->is_symlink(unknown)) {
                    subfolders.insert(name);
                } else if (!sys::lies_in(sys::real_path(*entry), root)) {
                    reporter.note(
                        fmt::format("not following the link {}; to include it, name it with another --for",
                                    sys::text(*entry)));
                }
            } else if (const auto* language = rules.language_of(name);
                       language != nullptr && entry->is_regular_file(unknown)) {
                files.push_back({path, language, is_extra || has_word(name, rules.extra_files)});
            }
        }
        if (error) reporter.note(sys::failure("read", root / sys::native(folder), error).what());
        std::ranges::sort(files.begin() + first, files.end(), {}, &SourceFile::path);
        for (const auto& name : subfolders)
            visit(folder + name + '/', is_extra || has_word(name, rules.extra_folders));
    }

    const sys::Path& root;
    const Reporter& reporter;
    std::set<std::string> ignored;
    std::vector<SourceFile> files = {};
    std::size_t entries = 0;
};

}  // namespace

std::vector<SourceFile> source_files(const sys::Path& root, const Variables& environment,
                                     const Reporter& reporter) {
    TreeWalk walk{root, reporter, ignored_by_git(root, environment, reporter)};
    walk.visit("", false);
    if (walk.entries > limits::tree_entries)
        reporter.note(
            fmt::format("reading only the first {} files of {}", limits::tree_entries, sys::text(root)));
    return std::move(walk.files);
}

bool is_source_tree(const sys::Path& path, const Variables& environment) {
    const auto folder = sys::real_path(path);
    if (!sys::status(folder).is_folder() || is_generated(folder)) return false;
    // A source file at the top level settles it, since a source tree may also hold its build output, or a
    // package named torch.
    const auto is_source = [](const std::string& name) {
        return source_rules().language_of(name) != nullptr && !name.ends_with(".sh");
    };
    if (std::ranges::any_of(entries_of(folder), is_source)) return true;
    const auto python = find_python(folder, environment);
    return !(python && python->root == folder) && !has_cuda_programs(folder, environment) &&
           !source_files(folder, environment, Reporter()).empty();
}

}  // namespace minictk::detect
