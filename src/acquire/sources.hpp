#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "minictk/options.hpp"
#include "net/url.hpp"

namespace minictk::acquire {

/// Where a product's files are to be had, and how far those places are trusted.
class Sources {
public:
    explicit Sources(const Settings& settings);

    /// The product's folder at each source, in the order to try them.
    [[nodiscard]] std::vector<net::Url> folders(std::string_view product) const;
    /// Whether they serve NVIDIA's releases, for which the built-in pins are enforced.
    [[nodiscard]] bool serve_nvidias_releases() const { return serve_nvidias_releases_; }
    [[nodiscard]] bool are_nvidias_server() const;

private:
    std::vector<std::string> patterns_;
    bool serve_nvidias_releases_ = true;
};

/// Where a product lies below a source that has no `{product}`.
RelativePath product_folder(std::string_view product);

}  // namespace minictk::acquire
