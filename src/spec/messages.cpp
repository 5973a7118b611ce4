#include <algorithm>

#include "base/errors.hpp"
#include "model/catalog/catalog.hpp"
#include "model/catalog/compatibility.hpp"
#include "spec/machine.hpp"

// The error messages of compilers, linkers, CMake and Python, given in place of names.
namespace minictk::spec {
namespace {

using Words = std::vector<std::string>;

bool has_phrase(const std::string& line, const Words& phrases) {
    return std::ranges::any_of(phrases, [lowered = lowercase(line)](const std::string& phrase) {
        return lowered.find(phrase) != std::string::npos;
    });
}

const Catalog::Cause* cause_of(const std::string& line) {
    for (const auto& cause : catalog().causes) {
        if (has_phrase(line, cause.phrases)) return &cause;
    }
    return nullptr;
}

/// The words that may name what the line misses.
Words suspects_in(const std::string& line) {
    // CMake puts a missing target on a line of its own.
    if (!has_phrase(line, catalog().messages) && !trim(line).starts_with("CUDA::")) return {};
    if (cause_of(line) != nullptr) return {};
    // What needs the missing file is there.
    const auto needer = std::min(line.find("needed by "), line.find("required by "));
    auto words = words_of(replace_all(replace_all(line.substr(0, needer), "@", " "), ".so.*", ".so "));
    std::erase_if(words, [](const std::string& word) { return word.size() > limits::name_bytes; });
    // The first word may be the program that complains, as in "ptxas error" and "nvcc: error while loading".
    if (words.size() > 1 && is_among(lowercase(words[1]), {"error", "fatal", "warning"}))
        words.erase(words.begin());
    // It may also be the place of a mistake, as in "cuda_fp16.h(12): error".
    if (words.size() > 1 && parse_number(words[1])) words.erase(words.begin());
    return words;
}

bool is_missing_file(const std::string& word) {
    if (is_drivers(word) || catalog().find_elsewhere(word) != nullptr || word.starts_with("CUDA::"))
        return true;
    const bool is_bare = word.find_first_of("./") == std::string::npos && !word.starts_with("-l");
    const auto name = read_file_name(word);
    return name && (!is_bare || name->file == word);
}

/// Whether the word is a library's or product's own name, such as cuSPARSE. Many other names are common
/// words.
bool is_missing_library(const std::string& word) {
    const auto name = any_glob_matches({"cu*", "libcu*-*", "nccl", "npp", "nv*"}, lowercase(word))
                          ? try_name(word)
                          : std::nullopt;
    return name && name->meanings.front() != "all" && !catalog().groups.contains(name->meanings.front());
}

/// The files and components that a line misses.
Words missed_in(const std::string& line) {
    const auto words = suspects_in(line);
    Words found;
    std::ranges::copy_if(words, std::back_inserter(found), is_missing_file);
    if (found.empty()) std::ranges::copy_if(words, std::back_inserter(found), is_missing_library);
    // CMake's variable for a library that it has not found.
    if (const auto parts = split(trim(line), "_ ");
        glob_matches("CUDA_*_LIBRARY (ADVANCED)", trim(line)) && is_missing_file("-l" + parts[1]))
        found = {"-l" + parts[1]};
    if (found.empty() && cause_of(line) == nullptr && has_phrase(line, catalog().means_nvcc))
        found = {"nvcc"};
    return found;
}

/// The error for nvcc's refusal of an architecture such as compute_120.
Error unsupported_gpu(const std::string& architecture) {
    const auto gpu = machine_named({architecture}, "", {}).gpus.at(0);
    std::vector<Version> able;
    for (const auto& series : compatibility().series) {
        if (std::ranges::binary_search(series.gpus, gpu.capability) &&
            (gpu.suffix.empty() || series.cuda >= compatibility().gpu_suffixes.at(gpu.suffix).second))
            able.push_back(series.cuda);
    }
    if (able.size() == compatibility().series.size()) {
        return bad_usage(fmt::format("the message misses no component: every release that minictk installs "
                                     "knows {}, so it is an older nvcc's",
                                     architecture),
                         "start the build with `minictk run`");
    }
    const auto needs = able.empty() ? "a release that minictk does not know"
                       : able.back() == compatibility().series.back().cuda
                           ? fmt::format("CUDA {} or later", able.front().label())
                           : fmt::format("a CUDA from {} to {}", able.front().label(), able.back().label());
    return bad_usage(fmt::format("the message misses no component: {} needs {}", architecture, needs),
                     able.empty() ? "build for another GPU" : "use such a release, or build for another GPU");
}

/// The error for lines that show a cause which no component repairs.
std::optional<Error> other_cause(const Words& lines) {
    for (const auto& line : lines) {
        if (const auto* known = cause_of(line))
            return bad_usage("the message misses no component: " + known->cause, known->remedy);
        if (!has_phrase(line, {"unsupported gpu architecture", "is not defined for option"})) continue;
        for (const auto& word : words_of(line)) {
            if (any_glob_matches({"compute_[1-9][0-9]*", "sm_[1-9][0-9]*"}, word))
                return unsupported_gpu(word);
        }
    }
    return std::nullopt;
}

Error nothing_missing(const Words& lines) {
    if (const auto error = other_cause(lines)) return *error;
    const auto way_on =
        hint::because(fmt::format("it knows the files of CUDA up to {}", newest_with_known_files().label()),
                      hint::run("name a component, such as one that {} lists", "components VERSION"));
    for (const auto& line : lines) {
        auto words = suspects_in(line);
        std::ranges::reverse(words);  // the file that has the mistake comes before the one that is missing
        for (const auto& word : words) {
            if (any_glob_matches({"*.h", "*.hpp", "*.cuh", "*.so", "*.so.*", "*.dll", "-l*"}, word))
                return bad_usage(
                    fmt::format("the message names {}, which minictk does not know as a file of CUDA's",
                                word),
                    way_on);
        }
    }
    auto shown =
        std::ranges::find_if(lines, [](const std::string& line) { return has_phrase(line, {"error"}); });
    if (shown == lines.end()) shown = std::ranges::find_if(lines, is_message);
    const bool is_cut_off = trim(*shown).find(' ') == std::string::npos;
    return bad_usage(fmt::format("the message '{}' names nothing that minictk knows as CUDA's",
                                 trim(*shown).substr(0, 200)),
                     is_cut_off ? "give the whole message as one argument, in quotes" : way_on);
}

}  // namespace

bool is_message(const std::string& line) {
    const auto words = split(lowercase(line), " \t:");
    return has_phrase(line, catalog().messages) ||
           (words.size() > 1 &&
            std::ranges::any_of(words, [](const auto& word) { return is_among(word, catalog().prose); }));
}

Words names_in_log(Words lines) {
    // CMake reports what a project can do without in lines that start with dashes. They count only if they
    // are all.
    const auto is_status = [](const std::string& line) { return line.starts_with("-- "); };
    if (std::ranges::any_of(lines,
                            [&](const std::string& line) { return !is_status(line) && is_message(line); }))
        std::erase_if(lines, is_status);
    Words names;
    for (const auto& line : lines) {
        for (const auto& name : missed_in(line)) {
            if (!is_among(name, names)) names.push_back(name);
        }
        require_few(names.size(), limits::list_items);
    }
    if (names.empty()) throw nothing_missing(lines);
    return names;
}

std::vector<Mention> missed_in_build_log(std::string_view log) {
    std::vector<Mention> missed;
    std::set<std::string> names;
    std::set<std::string> lines;
    for (std::size_t start = 0, number = 1; start < log.size(); ++number) {
        const auto length = std::min(log.find('\n', start), log.size()) - start;
        const auto text = log.substr(start, std::min(length, limits::log_line_bytes));
        const auto line = replace_all(without_colours(std::string(text)), "\r", " ");
        start += length + 1;
        // CMake reports what a project can do without after two dashes. A CI runner puts the time before
        // those.
        if ((' ' + line).find(" -- ") != std::string::npos || !lines.insert(line).second) continue;
        for (const auto& name : missed_in(line)) {
            if (names.insert(name).second) missed.push_back({name, number});
        }
        require_few(missed.size(), limits::list_items);
    }
    if (!missed.empty()) return missed;
    if (const auto error = other_cause({lines.begin(), lines.end()})) throw Error(*error);
    const bool has_errors =
        std::ranges::any_of(lines, [](const std::string& line) { return has_phrase(line, {"error:"}); });
    throw bad_usage(log.empty() ? "the log is empty, so nothing was added"
                                : "the log misses no file of CUDA's, so nothing was added",
                    has_errors ? "minictk reads only English messages, which LC_ALL=C gives"
                               : "if the build failed, keep its errors in the log with `2>&1`, and have them "
                                 "in English with LC_ALL=C");
}

}  // namespace minictk::spec
