#include "formats/project.hpp"

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <array>

#include "json/json.hpp"
#include "minictk/error.hpp"
#include "sys/path.hpp"
#include "text/encoding.hpp"
#include "text/text.hpp"

namespace minictk::formats {
namespace {

/// The keys that take a list, in the order in which they are written. `P` is `Project`, perhaps const.
template <class P>
auto lists_of(P& project) {
    return std::array{std::pair("components", &project.request.components),
                      std::pair("with", &project.request.with),
                      std::pair("platforms", &project.platforms),
                      std::pair("target-platforms", &project.request.target_platforms),
                      std::pair("exclude", &project.exclude),
                      std::pair("mirrors", &project.mirrors)};
}

class ProjectReader {
public:
    explicit ProjectReader(std::string origin) : origin_(std::move(origin)) {}

    Project read(const std::string& text) {
        toml::table table;
        try {
            table = toml::parse(text);
        } catch (const toml::parse_error& error) {
            throw refuse(error.source(), std::string(error.description()), quoting_hint);
        }
        for (const auto& [key, value] : table) read_key(key, value);
        if (project_.request.version.empty())
            throw Error(ErrorKind::usage, origin_ + " names no version of CUDA",
                        R"(add a line such as cuda = "12.8")");
        return project_;
    }

private:
    static constexpr const char* quoting_hint =
        R"(put values in quotes, as in cuda = "12.10": TOML reads an unquoted 12.10 as 12.1)";

    [[nodiscard]] Error refuse(const toml::source_region& place, const std::string& problem,
                               std::string hint) const {
        return {ErrorKind::usage, fmt::format("{}, line {}: {}", origin_, place.begin.line, problem),
                std::move(hint)};
    }

    [[nodiscard]] std::string text_of(const toml::key& key, const toml::node& value) const {
        if (const auto* text = value.as_string()) return text->get();
        throw refuse(value.source(), fmt::format("{} must be text", key.str()), quoting_hint);
    }

    [[nodiscard]] std::vector<std::string> list_of(const toml::key& key, const toml::node& value) const {
        std::vector<std::string> items;
        if (const auto* array = value.as_array()) {
            for (const auto& item : *array) items.push_back(text_of(key, item));
        } else if (key == "exclude") {
            // The other lists are split where they are used, as those of the command line are.
            for (const auto& item : split(text_of(key, value), ",\r\n")) items.emplace_back(trim(item));
        } else {
            items.push_back(text_of(key, value));
        }
        std::erase_if(items, [](const std::string& item) { return trim(item).empty(); });
        return items;
    }

    void read_key(const toml::key& key, const toml::node& value) {
        std::vector<std::string> known{"cuda", "files", "prefix"};
        for (const auto& [name, list] : lists_of(project_)) {
            known.emplace_back(name);
            if (key == name) *list = list_of(key, value);
        }
        if (key == "cuda") project_.request.version = trim(text_of(key, value));
        if (key == "files") project_.request.files = text_of(key, value);
        if (key == "prefix") project_.prefix = sys::native(text_of(key, value));
        if (key == "cuda" && lowercase(project_.request.version) == "auto") {
            throw refuse(
                value.source(), "'auto' would give each machine another toolkit",
                R"(name a version, as in cuda = "12.8"; nvidia-smi shows the newest that the driver supports)");
        }
        if (is_among(key.str(), known)) return;
        const auto nearest = closest(key.str(), known);
        throw refuse(
            key.source(), fmt::format("unknown key '{}'", key.str()),
            nearest ? fmt::format("did you mean '{}'?", *nearest) : "the keys are " + join(known, ", "));
    }

    std::string origin_;
    Project project_;
};

/// JSON's strings are TOML's too.
std::string toml_string(const std::string& text) {
    return std::string(trim(Json(text).dump()));
}

}  // namespace

Project read_project(std::string_view bytes, const std::string& origin) {
    return ProjectReader(origin).read(decode_text(bytes, origin));
}

std::string write_project(const Project& project) {
    auto text = fmt::format("cuda = {}\n", toml_string(project.request.version));
    for (const auto& [name, list] : lists_of(project)) {
        std::vector<std::string> items;
        for (const auto& item : *list) items.push_back(toml_string(item));
        if (!items.empty()) text += fmt::format("{} = [{}]\n", name, join(items, ", "));
    }
    if (!project.request.files.empty())
        text += fmt::format("files = {}\n", toml_string(project.request.files));
    if (project.prefix != Project().prefix)
        text += fmt::format("prefix = {}\n", toml_string(replace_all(sys::text(project.prefix), "\\", "/")));
    return text;
}

}  // namespace minictk::formats
