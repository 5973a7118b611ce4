#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/digest.hpp"
#include "base/limits.hpp"
#include "base/relative_path.hpp"
#include "base/version.hpp"
#include "minictk/error.hpp"

// A thin wrapper that keeps nlohmann_json's slow header and unchecked conversions out of the other modules.
namespace minictk {

/// A value in a parsed document. Each accessor checks the type, and its error says where the value is.
class JsonView {
public:
    /// Throws for repeated keys, deep nesting and too many values. Errors name `origin` and carry `hint`.
    static JsonView parse(std::string_view bytes, std::string origin, Hint hint,
                          std::size_t most_values = limits::json_values);

    [[nodiscard]] bool is_object() const;
    [[nodiscard]] bool is_string() const;
    /// Returns nothing if the key is absent or null, or if this value is not an object.
    [[nodiscard]] std::optional<JsonView> find(std::string_view key) const;
    [[nodiscard]] JsonView at(std::string_view key) const;
    [[nodiscard]] std::vector<std::pair<std::string, JsonView>> members() const;
    [[nodiscard]] std::vector<JsonView> items() const;

    [[nodiscard]] const std::string& string() const;
    [[nodiscard]] std::vector<std::string> strings() const;
    /// Reads an object whose members are all lists of strings.
    [[nodiscard]] std::map<std::string, std::vector<std::string>> string_lists() const;
    /// Returns the string at `key`, or an empty string if the key is absent.
    [[nodiscard]] std::string string_at(std::string_view key) const;
    /// Returns the list of strings at `key`, or an empty list if the key is absent.
    [[nodiscard]] std::vector<std::string> strings_at(std::string_view key) const;
    [[nodiscard]] bool boolean() const;
    [[nodiscard]] std::int64_t integer() const;
    /// Reads a non-negative integer, which may be written as a string.
    [[nodiscard]] std::uint64_t count() const;
    [[nodiscard]] Digest digest() const;
    [[nodiscard]] RelativePath path() const;
    [[nodiscard]] Version version() const;
    [[nodiscard]] const std::string& identifier() const;

    /// Throws unless the document's `format` number is between 1 and `newest`, the newest that
    /// this build reads.
    void require_format(std::uint64_t newest) const;
    /// Throws an error that gives the value's location, followed by `problem`, such as "must be a list".
    [[noreturn]] void fail(std::string_view problem, ErrorKind kind = ErrorKind::failure) const;

private:
    struct Document;
    JsonView(std::shared_ptr<const Document> document, const void* value)
        : document_(std::move(document)), value_(value) {}

    std::shared_ptr<const Document> document_;
    const void* value_;
};

/// A value being built. Objects are written with their keys sorted.
class Json {
public:
    static Json object();
    static Json array();
    Json(std::string_view text);
    Json(const std::string& text) : Json(std::string_view(text)) {}
    Json(const char* text) : Json(std::string_view(text)) {}
    Json(const std::vector<std::string>& texts);
    template <std::integral Number>
    Json(Number number) : Json(std::same_as<Number, bool>, static_cast<std::int64_t>(number)) {}

    /// Returns an array that holds `convert(item)` for each item.
    template <class Items, class Convert>
    static Json array(const Items& items, Convert convert) {
        auto result = array();
        for (const auto& item : items) result.push(convert(item));
        return result;
    }

    Json& set(std::string_view key, Json value) &;
    Json&& set(std::string_view key, Json value) && { return std::move(set(key, std::move(value))); }
    Json& push(Json value) &;
    Json&& push(Json value) && { return std::move(push(std::move(value))); }

    /// Returns indented ASCII that ends with a newline, and is safe to show in a terminal or a CI log.
    [[nodiscard]] std::string dump() const;

private:
    struct Free {
        void operator()(void* value) const;
    };
    Json();
    Json(bool is_boolean, std::int64_t number);

    std::unique_ptr<void, Free> value_;
};

}  // namespace minictk
