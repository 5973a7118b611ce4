#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minictk {

/// A release label: up to five numbers and perhaps a suffix, as in `25.03.0` or `2.32.3-cuda13.4`.
/// The label keeps its spelling, since it names a file on the server.
class Version {
public:
    Version() = default;
    static std::optional<Version> parse(std::string_view label);

    [[nodiscard]] const std::string& label() const { return label_; }
    [[nodiscard]] const std::vector<std::uint64_t>& numbers() const { return numbers_; }
    /// The number at `index`, or 0 where the label is shorter.
    [[nodiscard]] std::uint64_t number(std::size_t index) const;
    /// The first `count` numbers, as a version of their own.
    [[nodiscard]] Version first(std::size_t count) const;
    [[nodiscard]] bool starts_with(const Version& other) const;

    auto operator<=>(const Version&) const = default;

private:
    std::vector<std::uint64_t> numbers_;
    std::string label_;
};

}  // namespace minictk
