#pragma once

#include <deque>

#include "fetch/acquire/session.hpp"
#include "model/formats/manifest.hpp"
#include "model/lock_file.hpp"
#include "model/receipt.hpp"
#include "resolve/fit.hpp"
#include "spec/spec.hpp"

// Resolves a `Spec` to archives. This file fetches the manifests, and components.hpp picks archives from
// them.
namespace minictk::resolve {

struct Options {
    std::vector<Platform> platforms;  ///< at least one
    /// The receipt of the prefix that is being added to. Dependencies that it already has are left out.
    const Receipt* onto = nullptr;
    std::vector<Release> preferred;  ///< releases to keep if the request allows them
    /// Returns the machine that another product's release must fit when its version is a pattern. It is
    /// called only if the machine can affect the choice.
    std::function<Machine()> machine;
};

struct Resolved {
    LockFile lock_file;
    std::vector<formats::Manifest> manifests;  ///< empty if the lock file was read rather than resolved
};

Resolved from_manifests(Session& session, const spec::Spec& spec, const Options& options);

/// Returns the manifests with exactly these releases' hashes, whatever the pins say.
std::vector<formats::Manifest> manifests_of(Session& session, const std::vector<Release>& releases);

/// For an archive whose release label names a CUDA version, checks which build the sources have at its path.
/// Returns a description of a different build, such as "the build for CUDA 12.9". Returns an empty string if
/// the sources have the right archive, or if its size cannot tell.
std::string build_at_source(Session& session, const Artifact& artifact);

/// The releases of one product that a version or pattern allows, tried from the newest down.
class Candidates {
public:
    /// `pins` override the built-in pins.
    Candidates(Session& session, std::string product, std::string text, formats::Pins pins);
    /// Offers exactly these releases of CUDA.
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
    /// Whether there is a choice between several releases.
    [[nodiscard]] bool is_open() const { return untried_.size() > 1; }
    /// Drops the candidates that `objection` rejects. If that would leave none, keeps them all and warns.
    void keep_fitting(const Objection& objection);
    /// Returns the verified manifest of the newest untried candidate that the sources have, or nothing if no
    /// candidate is left.
    std::optional<formats::Manifest> next();
    /// Records why the release that `next` last returned is unsuitable.
    void pass_over(std::string why) { objections_[found_.back()] = std::move(why); }
    /// Reports which release a pattern resolved to, and warns if a mirror lacked a newer release.
    void report() const;

private:
    /// Returns, as a clause, why the next release after `version` was rejected; empty if no newer release
    /// was.
    [[nodiscard]] std::string why_not_newer(const Version& version) const;

    Session& session_;
    std::string product_;
    std::string text_;  ///< the version or pattern, as it was written
    formats::Pins pins_;
    std::optional<Version> preferred_;
    std::deque<Version> untried_;
    std::vector<Version> found_;
    std::map<Version, std::string> objections_;  ///< why each dropped release was rejected
    std::vector<std::string> absent_;            ///< the labels of the releases that the sources lack
};

}  // namespace minictk::resolve
