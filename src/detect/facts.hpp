#pragma once

#include "detect/needs.hpp"
#include "detect/probe.hpp"
#include "spec/machine.hpp"

namespace minictk::detect {

/// What is known about the machine, and about the paths that `--for` names. Each fact is detected once, when
/// it is first asked for.
class Facts {
public:
    /// `settings` must outlive this.
    explicit Facts(const Settings& settings) : settings_(settings) {}

    /// Sets the paths that `needs` examines.
    void look_at(std::vector<sys::Path> paths, Named named) {
        paths_ = std::move(paths);
        named_ = std::move(named);
        needs_.reset();
    }

    /// Returns the machine that `--gpu` and `--driver` describe, which is unknown if neither was given.
    [[nodiscard]] Machine described(Platform platform) const {
        return spec::machine_named(settings_.gpus, settings_.driver, platform);
    }
    /// Returns the machine that the flags describe, or else the machine that minictk is running on.
    Machine machine(Platform platform) {
        if (auto named = described(platform); named.is_known()) return named;
        if (!found_) found_ = find_machine(settings_.variables);
        return *found_;
    }
    /// Returns what the paths given to `look_at` need, or null if there are no paths.
    const Needs* needs() {
        if (!needs_ && !paths_.empty()) needs_ = needs_of(paths_, named_, settings_.variables, memory);
        return needs_ ? &*needs_ : nullptr;
    }

    Memory memory;

private:
    const Settings& settings_;
    std::vector<sys::Path> paths_;
    Named named_;
    std::optional<Machine> found_;
    std::optional<Needs> needs_;
};

}  // namespace minictk::detect
