#include <algorithm>
#include <unordered_map>

#include "base/limits.hpp"
#include "base/sys/file.hpp"
#include "base/text/text.hpp"
#include "detect/sources/sources.hpp"

// Which of the names in a tree's files are NVIDIA's.
namespace minictk::detect {
namespace {

std::string_view last_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

bool is_nvidias_name(const std::string& name, bool is_header) {
    const auto file = spec::read_file_name(name);
    if (!file)
        return !is_header && (name.starts_with("CUDA::") || name.find_first_of("-.") == std::string::npos) &&
               spec::try_name(name);
    // A header in some other folder, such as rccl/nccl.h, only shares its name with NVIDIA's.
    if (is_header && last_name(file->file) == file->file && name.find('/') != std::string::npos &&
        name.find("include/") == std::string::npos)
        return false;
    return !any_glob_matches(source_rules().ignored_files, lowercase(file->file));
}

class TreeReader {
public:
    TreeReader(const sys::Path& root, const std::vector<SourceFile>& files) : root_(root) {
        for (const auto& file : files) by_name_.emplace(lowercase(last_name(file.path)), &file);
    }

    void read(const SourceFile& file) {
        const auto& language = *file.language;
        const auto path = (root_ / sys::native(file.path)).lexically_normal();
        const auto record = [&](const spec::Mention& mention) {
            recorded_.emplace(mention.name, file.is_extra);
            uses.push_back(
                {mention.name, fmt::format("{}:{}", sys::text(path), mention.line), file.is_extra});
        };
        const auto counts = [&](const spec::Mention& mention) { return is_new_use(mention.name, file); };
        if (!language.needs.empty() && !recorded_.contains({language.needs, file.is_extra}))
            record({language.needs, 1});
        const auto text = decode_text(sys::read_file(path, limits::source_bytes), sys::text(path));
        // Stripping comments is the slow part, so skip it unless the file includes an NVIDIA header that has
        // not been seen yet.
        if (language.has_includes && std::ranges::none_of(mentions_in(text, language), counts)) return;
        for (const auto& mention : mentions_in(without_comments(text, language), language)) {
            if (counts(mention)) record(mention);
        }
    }

    std::vector<Use> uses;

private:
    /// Whether the tree has its own copy of a header that `user` includes. `user` itself does not count,
    /// since a wrapper may include NVIDIA's header of the same name. Nor does a test's mock count for the
    /// main code.
    [[nodiscard]] bool has_header(const std::string& header, const SourceFile& user) const {
        const auto ending = '/' + lowercase(header);
        const auto [first, last] = by_name_.equal_range(std::string(last_name(ending)));
        return std::any_of(first, last, [&](const auto& entry) {
            const auto& file = *entry.second;
            return &file != &user && (user.is_extra || !file.is_extra) &&
                   ('/' + lowercase(file.path)).ends_with(ending);
        });
    }

    bool is_new_use(const std::string& name, const SourceFile& file) {
        const bool is_header = file.language->has_includes;
        if (name.size() > limits::name_bytes || recorded_.contains({name, file.is_extra}) ||
            others_.contains(name) || (is_header && has_header(name, file)))
            return false;
        if (is_nvidias_name(name, is_header)) return true;
        others_.insert(name);
        return false;
    }

    const sys::Path& root_;
    std::unordered_multimap<std::string, const SourceFile*> by_name_;
    std::set<std::pair<std::string, bool>> recorded_;  ///< each name, and whether its use is in an extra file
    std::set<std::string> others_;                     ///< names that are not NVIDIA's
};

}  // namespace

std::vector<Use> uses_in(const sys::Path& root, const Variables& environment, const Reporter& reporter) {
    const auto files = source_files(root, environment, reporter);
    TreeReader reader(root, files);
    std::vector<std::string> failures;
    for (const auto& file : files) {
        reporter.check();
        try {
            reader.read(file);
        } catch (const Error& error) {
            failures.emplace_back(error.what());
        }
    }
    if (!failures.empty())
        reporter.note(
            fmt::format("skipping {}: {}", counted(failures.size(), "file"), join_some(failures, 3)));
    return std::move(reader.uses);
}

}  // namespace minictk::detect
