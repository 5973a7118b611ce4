#include "base/sys/machine.hpp"

#include <algorithm>

#include "base/sys/file.hpp"
#include "base/text/text.hpp"

namespace minictk::sys {
namespace {

/// Returns the number at position `word` in the file. A missing file, "max" and "-1" all mean that there is
/// no limit, and return nothing.
std::optional<std::uint64_t> number_in(const Path& path, std::size_t word = 0) {
    std::error_code error;
    auto file = File::try_open(path, File::Access::read, error);
    if (!file) return std::nullopt;
    std::string buffer(64, '\0');
    buffer.resize(file->read(buffer));
    const auto words = split(buffer, " \n");
    return word < words.size() ? parse_number(words[word]) : std::nullopt;
}

void limit_cores(Resources& resources, std::optional<std::uint64_t> quota,
                 std::optional<std::uint64_t> period) {
    if (!quota || period.value_or(0) == 0) return;
    const auto cores = (*quota + *period - 1) / *period;
    resources.cores = static_cast<unsigned>(std::clamp<std::uint64_t>(cores, 1, resources.cores));
}

}  // namespace

Resources within_cgroups(Resources machine, std::string_view membership, const Path& mount) {
    for (const auto& line : split(membership, "\n")) {  // ID:CONTROLLERS:PATH
        const auto first = line.find(':');
        const auto second = line.find(':', first + 1);
        if (second == std::string::npos) continue;
        Path folder = mount / line.substr(first + 1, second - first - 1);
        auto names = split(line.substr(second + 1), "/");
        names.insert(names.begin(), ".");
        for (const auto& name : names) {
            folder /= native(name);
            limit_cores(machine, number_in(folder / "cpu.max"), number_in(folder / "cpu.max", 1));
            limit_cores(machine, number_in(folder / "cpu.cfs_quota_us"),
                        number_in(folder / "cpu.cfs_period_us"));
            for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
                machine.memory = std::min(machine.memory, number_in(folder / file).value_or(machine.memory));
            }
        }
    }
    return machine;
}

}  // namespace minictk::sys
