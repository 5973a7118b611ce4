#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace minictk {

/// A path that stays below the folder that it is joined to, unless it passes through a link. It consists
/// of plain UTF-8 names separated by `/`, and no name is empty, `.` or `..`. The empty path is the
/// folder itself.
class RelativePath {
public:
    RelativePath() = default;
    /// Drops `.` and repeated slashes. Throws a check error if `problem` rejects the text.
    explicit RelativePath(std::string_view text);
    /// Returns why `text` is not a valid relative path, such as "has a backslash", or nothing if it is valid.
    static std::optional<std::string> problem(std::string_view text);

    [[nodiscard]] const std::string& str() const { return text_; }
    [[nodiscard]] bool empty() const { return text_.empty(); }
    [[nodiscard]] std::string_view first() const;
    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] RelativePath without_first() const;
    [[nodiscard]] RelativePath parent() const;
    [[nodiscard]] RelativePath operator/(std::string_view tail) const;

    /// Returns why this path is not valid on Windows, or nothing if it is valid.
    [[nodiscard]] std::optional<std::string> windows_problem() const;

    auto operator<=>(const RelativePath&) const = default;

private:
    std::string text_;
};

}  // namespace minictk
