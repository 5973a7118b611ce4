#pragma once

#include <deque>

#include "acquire/session.hpp"
#include "formats/manifest.hpp"

namespace minictk::resolver {

/// The releases of one product that a version or pattern allows, tried from the newest down.
class Candidates {
public:
    /// `pins` take the place of the built-in ones. Manifests go into the cache only with `may_store`.
    Candidates(Session& session, std::string product, std::string text, formats::Pins pins, bool may_store);

    [[nodiscard]] const std::string& product() const { return product_; }
    /// Tries this release first, with its hash as a pin, if the version or pattern allows it.
    void prefer(const Release& release);
    /// Leaves out those whose label names a CUDA major that is not one of these, unless that leaves none.
    void keep_for(const std::vector<std::uint64_t>& cuda_majors);
    /// The verified manifest of the newest candidate that the sources have. Nothing once none is left.
    std::optional<formats::Manifest> next();
    /// Says which release a pattern has come to, and warns if a mirror lacked a newer one.
    void report() const;

private:
    Session& session_;
    std::string product_;
    std::string text_;
    formats::Pins pins_;
    bool may_store_;
    std::optional<Version> preferred_;
    std::deque<Version> left_;
    std::vector<Version> found_;
    std::vector<std::string> absent_;
};

}  // namespace minictk::resolver
