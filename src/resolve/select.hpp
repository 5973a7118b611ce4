#pragma once

#include <deque>

#include "fetch/acquire/session.hpp"
#include "model/formats/manifest.hpp"
#include "model/lock_file.hpp"
#include "model/receipt.hpp"
#include "spec/spec.hpp"

// From a `Spec` to archives. This fetches the manifests, and components.hpp picks from them.
namespace minictk::resolve {

struct Options {
    std::vector<Platform> platforms;  ///< at least one
    /// The receipt of the prefix that is being added to. A dependency that it has is left out.
    const Receipt* onto = nullptr;
    std::vector<Release> preferred;  ///< these are kept where the request allows them
};

struct Resolved {
    LockFile lock_file;
    std::vector<formats::Manifest> manifests;  ///< none if the lock file was read, and not made
};

Resolved from_manifests(Session& session, const spec::Spec& spec, const Options& options);

/// The manifests with exactly these hashes, whatever the pins say.
std::vector<formats::Manifest> manifests_of(Session& session, const std::vector<Release>& releases);

/// The releases of one product that a version or pattern allows, tried from the newest down.
class Candidates {
public:
    /// `pins` take the place of the built-in ones.
    Candidates(Session& session, std::string product, std::string text, formats::Pins pins);
    /// Just these releases of CUDA.
    Candidates(Session& session, const std::vector<Version>& newest_first)
        : session_(session),
          product_(cuda_product),
          pins_(session.own_pins()),
          untried_(newest_first.begin(), newest_first.end()) {}

    [[nodiscard]] const std::string& product() const { return product_; }
    /// Tries this release first, with its hash as a pin, if the version or pattern allows it.
    void prefer(const Release& release);
    /// Drops the candidates whose label names a CUDA major that is not among these, unless that leaves none.
    void keep_for(const std::vector<std::uint64_t>& cuda_majors);
    /// The verified manifest of the newest candidate that the sources have. Nothing once none is left.
    std::optional<formats::Manifest> next();
    /// Says which release a pattern has come to, and warns if a mirror lacked a newer one.
    void report() const;

private:
    Session& session_;
    std::string product_;
    std::string text_;  ///< the version or pattern, as it was written
    formats::Pins pins_;
    std::optional<Version> preferred_;
    std::deque<Version> untried_;
    std::vector<Version> found_;
    std::vector<std::string> absent_;  ///< the labels of the releases that the sources lack
};

}  // namespace minictk::resolve
