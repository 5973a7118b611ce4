#pragma once

#include "base/text/text.hpp"
#include "base/version.hpp"

namespace minictk {

struct Gpu {
    std::uint64_t capability = 0;  ///< 70 is 7.0
    std::string name = {};
    std::string suffix = {};  ///< "a" for code that runs on this capability alone, or "f" for its family

    /// Which code to generate for this GPU: machine code (real), PTX or both. With `usual`, each build system
    /// keeps its own default.
    enum class Code { usual, real, ptx, real_and_ptx };
    Code code = Code::usual;

    [[nodiscard]] std::string number() const {
        return fmt::format("{}.{}{}", capability / 10, capability % 10, suffix);
    }
    [[nodiscard]] std::string label() const {
        return name.empty() ? "compute capability " + number()
                            : fmt::format("{} (compute capability {})", name, number());
    }
};

/// The machine that programs are to run on, as far as it is known.
struct Machine {
    std::optional<Version> cuda;  ///< the newest CUDA that its driver fully supports
    std::vector<Gpu> gpus = {};
    std::string failure = {};    ///< why the installed driver does not work
    bool lacks_libcuda = false;  ///< it has the driver's kernel module, but not its library
    bool is_past_table = false;  ///< the driver is newer than any in pins/, so `cuda` may be too low

    [[nodiscard]] bool is_known() const { return cuda || !gpus.empty(); }
};

}  // namespace minictk
