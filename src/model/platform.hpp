#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace minictk {

struct Platform {
    std::string_view name = "linux-64";     ///< as `--host-platform` spells it
    std::string_view key = "linux-x86_64";  ///< as manifests spell it

    static std::span<const Platform> all();
    /// Looks a platform up by name, and then by manifest key. So `linux-aarch64` means Arm servers, though it
    /// is also Jetson's key.
    static std::optional<Platform> find(std::string_view text);
    /// Like `find`, but throws a usage error that lists the platforms if there is no match.
    static Platform named(std::string_view text);

    [[nodiscard]] bool is_windows() const { return name.starts_with("win"); }
    bool operator==(const Platform&) const = default;
};

}  // namespace minictk
