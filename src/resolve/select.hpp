#pragma once

#include <deque>

#include "fetch/acquire/session.hpp"
#include "model/formats/manifest.hpp"
#include "model/lock_file.hpp"
#include "model/receipt.hpp"
#include "resolve/fit.hpp"
#include "spec/spec.hpp"

// From a `Spec` to archives. This fetches the manifests, and components.hpp picks from them.
namespace minictk::resolve {

struct Options {
    std::vector<Platform> platforms;  ///< at least one
    /// The receipt of the prefix that is being added to. A dependency that it has is left out.
    const Receipt* onto = nullptr;
    std::vector<Release> preferred;  ///< these are kept where the request allows them
    /// The machine that another product's open version must fit. It is asked for only if that matters.
    std::function<Machine()> machine;
};

struct Resolved {
    LockFile lock_file;
    std::vector<formats::Manifest> manifests;  ///< none if the lock file was read, and not made
};

Resolved from_manifests(Session& session, const spec::Spec& spec, const Options& options);

/// The manifests with exactly these hashes, whatever the pins say.
std::vector<formats::Manifest> manifests_of(Session& session, const std::vector<Release>& releases);

/// What the sources hold at the path of an archive whose release names a CUDA, such as "the build for
/// CUDA 12.9". Empty if they hold that archive, or if that cannot be told from its size.
std::string build_at_source(Session& session, const Artifact& artifact);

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
    /// Whether there is a choice between several releases.
    [[nodiscard]] bool is_open() const { return untried_.size() > 1; }
    /// Drops the candidates that it objects to. If that would leave none, it keeps them all and warns.
    void keep_fitting(const Objection& objection);
    /// The verified manifest of the newest candidate that the sources have. Nothing once none is left.
    std::optional<formats::Manifest> next();
    /// Notes why the release that `next` gave last will not do.
    void pass_over(std::string why) { objections_[found_.back()] = std::move(why); }
    /// Says which release a pattern has come to, and warns if a mirror lacked a newer one.
    void report() const;

private:
    /// The objection to the oldest release after `version`, as a clause; empty if there is none.
    [[nodiscard]] std::string why_not_newer(const Version& version) const;

    Session& session_;
    std::string product_;
    std::string text_;  ///< the version or pattern, as it was written
    formats::Pins pins_;
    std::optional<Version> preferred_;
    std::deque<Version> untried_;
    std::vector<Version> found_;
    std::map<Version, std::string> objections_;  ///< to the releases that were dropped
    std::vector<std::string> absent_;            ///< the labels of the releases that the sources lack
};

}  // namespace minictk::resolve
