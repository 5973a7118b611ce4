#pragma once

#include "choose/releases.hpp"
#include "ops/session.hpp"

namespace minictk::ops {

struct PinCheck {
    enum class Verdict { matches, differs, absent };

    choose::WantedRelease release;
    Verdict verdict = Verdict::absent;
    std::vector<Digest> expected;
    std::optional<Digest> actual;
};

/// Compares each release among `pins` with the manifest that the sources serve. The cache plays no part.
std::vector<PinCheck> check_pins(Session& session, const formats::Pins& pins);

/// Fetches a manifest on trust, and adds its hash to the pins file unless that has it already.
/// Returns the pin, and whether it is new.
std::pair<formats::Pin, bool> add_pin(Session& session, const choose::WantedRelease& release,
                                      const sys::Path& file);

}  // namespace minictk::ops
