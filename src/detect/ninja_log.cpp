#include <cstring>
#include <map>
#include <set>

#include "detect/programs.hpp"

namespace minictk::detect {

// After a header of 16 bytes, each record is a 4-byte size and that many bytes. If the size's top bit is set,
// the record holds an output's number, a time of 8 bytes, and the numbers of the output's inputs. Otherwise
// the record holds the path that gets the next number, padded with zeros and followed by a checksum of 4
// bytes. A later record for an output replaces the earlier record.
std::vector<std::string> read_ninja_inputs(std::string_view log) {
    const auto number_at = [](std::string_view bytes, std::size_t at) {
        std::uint32_t number = 0;
        std::memcpy(&number, bytes.substr(at, sizeof number).data(), sizeof number);
        return number;
    };
    constexpr std::uint32_t is_output = 1U << 31;
    std::vector<std::string_view> paths;
    std::map<std::uint32_t, std::string_view> inputs_of;
    for (std::size_t at = 16; at + 4 <= log.size();) {
        const auto head = number_at(log, at);
        const auto record = log.substr(at + 4, head & ~is_output);
        if (record.size() < (head >= is_output ? 12 : 4)) break;
        if (head >= is_output) {
            inputs_of[number_at(record, 0)] = record.substr(12);
        } else {
            paths.push_back(record.substr(0, std::min(record.size() - 4, record.find('\0'))));
        }
        at += 4 + record.size();
    }
    std::set<std::string_view> inputs;
    for (const auto& [output, numbers] : inputs_of) {
        for (std::size_t at = 0; at + 4 <= numbers.size(); at += 4) {
            if (const auto input = number_at(numbers, at); input < paths.size()) inputs.insert(paths[input]);
        }
    }
    return {inputs.begin(), inputs.end()};
}

}  // namespace minictk::detect
