#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace minictk {

/// A path that stays below whatever it is joined to, links aside: plain UTF-8 names with `/` between them,
/// none empty, `.` or `..`. The empty path is the root itself.
class RelativePath {
public:
    RelativePath() = default;
    /// Drops `.` and repeated slashes. Throws a check error where `problem` finds one.
    explicit RelativePath(std::string_view text);
    /// Why `text` is not a relative path, in words such as "has a backslash".
    static std::optional<std::string> problem(std::string_view text);

    [[nodiscard]] const std::string& str() const { return text_; }
    [[nodiscard]] bool empty() const { return text_.empty(); }
    [[nodiscard]] std::string_view first() const;
    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] RelativePath without_first() const;
    [[nodiscard]] RelativePath parent() const;
    [[nodiscard]] RelativePath operator/(std::string_view tail) const;

    /// Why Windows cannot hold this path, if it cannot.
    [[nodiscard]] std::optional<std::string> windows_problem() const;

    auto operator<=>(const RelativePath&) const = default;

private:
    std::string text_;
};

}  // namespace minictk
