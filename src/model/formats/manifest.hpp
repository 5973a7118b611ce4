#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json.hpp"
#include "model/selection.hpp"

namespace minictk::formats {

/// NVIDIA's `redistrib_VERSION.json`. A component's record is checked only when it is used, so that a flaw in
/// one component does not block the others.
class Manifest {
public:
    /// `origin` is where the bytes came from, for errors.
    Manifest(Release release, std::string bytes, const std::string& origin);

    /// Returns the manifest's path relative to a product's folder.
    static RelativePath file_name(const Version& version);

    [[nodiscard]] const Release& release() const { return release_; }
    [[nodiscard]] const std::string& bytes() const { return bytes_; }
    /// Returns the date as YYYY-MM-DD, or an empty string if the manifest has none.
    [[nodiscard]] std::string release_date() const;
    [[nodiscard]] std::vector<std::string> components() const;
    [[nodiscard]] bool has(std::string_view component, Platform platform) const;
    /// Returns the platforms that at least one component is built for.
    [[nodiscard]] std::vector<std::string> platforms() const;
    /// Returns the component's archives for the platform: one for each variant, plus the archive without a
    /// variant if there is one.
    [[nodiscard]] std::vector<Artifact> builds(const std::string& component, Platform platform) const;

private:
    [[nodiscard]] std::optional<JsonView> record(std::string_view component, Platform platform) const;

    Release release_;
    std::string bytes_;
    JsonView root_;
};

}  // namespace minictk::formats
