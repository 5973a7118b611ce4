#include <algorithm>

#include "base/errors.hpp"
#include "model/catalog/catalog.hpp"
#include "model/catalog/compatibility.hpp"
#include "spec/machine.hpp"

// Reads the error messages of compilers, linkers, CMake and Python, which users may give in place of
// component names.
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

/// Returns the words of an error line that may name something missing.
Words suspects_in(const std::string& line) {
    // CMake puts a missing target on a line of its own.
    if (!has_phrase(line, catalog().messages) && !trim(line).starts_with("CUDA::")) return {};
    if (cause_of(line) != nullptr) return {};
    // The name after "needed by" or "required by" is a file that exists, so it is ignored.
    const auto needer = std::min(line.find("needed by "), line.find("required by "));
    auto words = words_of(replace_all(replace_all(line.substr(0, needer), "@", " "), ".so.*", ".so "));
    std::erase_if(words, [](const std::string& word) { return word.size() > limits::name_bytes; });
    // The first word may be the program that complains, as in "ptxas error" and "nvcc: error while loading".
    if (words.size() > 1 && is_among(lowercase(words[1]), {"error", "fatal", "warning"}))
        words.erase(words.begin());
    // The first word may also be the location of the error, as in "cuda_fp16.h(12): error".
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

/// Whether the word is the name of a library or product, such as cuSPARSE. Other component names are not
/// accepted, since many of them are common words.
bool is_missing_library(const std::string& word) {
    const auto name = any_glob_matches({"cu*", "libcu*-*", "nccl", "npp", "nv*"}, lowercase(word))
                          ? try_name(word)
                          : std::nullopt;
    return name && name->meanings.front() != "all" && !catalog().groups.contains(name->meanings.front());
}

/// Returns the files and components that a line reports as missing.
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

/// Returns the error to report when nvcc has refused an architecture such as compute_120.
Error unsupported_gpu(const std::string& architecture) {
    const auto gpu = machine_named({architecture}, "", {}).gpus.at(0);
    std::vector<Version> able;
    for (const auto& series : compatibility().series) {
        if (std::ranges::binary_search(series.gpus, gpu.capability) &&
            (gpu.suffix.empty() || series.cuda >= compatibility().gpu_suffixes.at(gpu.suffix).second))
            able.push_back(series.cuda);
    }
    if (able.size() == compatibility().series.size()) {
        return bad_usage(fmt::format("no component is missing: every release that minictk installs supports "
                                     "{}, so the message is from an older nvcc",
                                     architecture),
                         "start the build with `minictk run`");
    }
    const auto needs = able.empty() ? "a release that minictk does not know"
                       : able.back() == compatibility().series.back().cuda
                           ? fmt::format("CUDA {} or later", able.front().label())
                           : fmt::format("a CUDA from {} to {}", able.front().label(), able.back().label());
    return bad_usage(fmt::format("no component is missing: {} needs {}", architecture, needs),
                     able.empty() ? "build for another GPU" : "use such a release, or build for another GPU");
}

/// Returns an error if the lines show a known cause that installing a component cannot fix.
std::optional<Error> other_cause(const Words& lines) {
    for (const auto& line : lines) {
        if (const auto* known = cause_of(line))
            return bad_usage("no component is missing: " + known->cause, known->remedy);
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
    const auto way_on = hint::because(
        fmt::format("minictk knows the files of CUDA up to {}", newest_with_known_files().label()),
        hint::run("name a component, such as one that {} lists", "components VERSION"));
    for (const auto& line : lines) {
        auto words = suspects_in(line);
        std::ranges::reverse(words);  // a message names the including file before the missing file
        for (const auto& word : words) {
            if (any_glob_matches({"*.h", "*.hpp", "*.cuh", "*.so", "*.so.*", "*.dll", "-l*"}, word))
                return bad_usage(
                    fmt::format("the message names {}, which minictk does not know as a CUDA file", word),
                    way_on);
        }
    }
    auto shown =
        std::ranges::find_if(lines, [](const std::string& line) { return has_phrase(line, {"error"}); });
    if (shown == lines.end()) shown = std::ranges::find_if(lines, is_message);
    const bool is_cut_off = trim(*shown).find(' ') == std::string::npos;
    return bad_usage(fmt::format("the message '{}' names no CUDA file or component that minictk knows",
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
    // CMake reports missing optional packages in status lines, which start with "-- ". Ignore status lines
    // unless they are the only messages.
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
        // Skip CMake's status lines, which report missing optional packages after "-- ". A CI runner may put
        // a time stamp before the dashes.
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
                                : "the log reports no missing CUDA file, so nothing was added",
                    has_errors ? "minictk reads only English messages; build with LC_ALL=C to get them"
                               : "if the build failed, capture its errors in the log with `2>&1`, and set "
                                 "LC_ALL=C to get them in English");
}

}  // namespace minictk::spec
