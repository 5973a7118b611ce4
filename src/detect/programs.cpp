#include "detect/programs.hpp"

#include <map>

#include "base/text/text.hpp"

namespace minictk::detect {
namespace {

Error damaged_program(const std::string& origin, std::string_view problem) {
    return bad_usage(fmt::format("{} is damaged: {}", origin, problem), "build or install it again");
}

/// Reads an ELF64 file. The offsets and sizes of its fields are those of the System V ABI.
class ElfReader {
public:
    ElfReader(const ReadAt& read, const std::string& origin) : read_(read), origin_(origin) {}

    Elf elf() {
        static const std::map<std::uint64_t, std::string> processors{
            {21, "ppc64le"}, {62, "x86_64"}, {183, "aarch64"}};
        const auto processor = processors.find(number(18, 2));
        if (number(4, 2) != 0x0102 || processor == processors.end()) {
            throw bad_usage(origin_ + " is for a processor that CUDA does not run on",
                            "name a 64-bit program for x86-64, Arm or POWER");
        }
        read_segments();
        Elf result{.processor = processor->second, .has_kernels = has_section(".nv_fatbin")};
        enum Tag : std::uint64_t { needed = 1, string_table = 5, rpath = 15, runpath = 29 };
        std::multimap<std::uint64_t, std::uint64_t> entries;
        for (std::uint64_t at = 0; at < dynamic_.size && number(dynamic_.offset + at, 8) != 0; at += 16) {
            if (entries.size() == most_entries)
                throw damaged_program(origin_, "its dynamic section is not terminated");
            entries.emplace(number(dynamic_.offset + at, 8), number(dynamic_.offset + at + 8, 8));
        }
        const auto strings = entries.find(string_table);
        for (const auto& [tag, value] : entries) {
            if (tag != needed && tag != rpath && tag != runpath) continue;
            if (strings == entries.end()) throw damaged_program(origin_, "it has no string table");
            const auto text = string(offset_of(strings->second) + value);
            if (tag == needed) result.needed.push_back(text);
            if (tag != needed) result.search_path = split(text, ":");
        }
        result.is_rpath = !entries.contains(runpath);
        return result;
    }

private:
    struct Segment {
        std::uint64_t offset = 0;
        std::uint64_t address = 0;
        std::uint64_t size = 0;
    };
    static constexpr std::size_t most_entries = 4096;

    void read_segments() {
        constexpr std::uint64_t header_size = 56;
        enum Type : std::uint64_t { load = 1, dynamic = 2 };
        for (std::uint64_t i = 0; i < number(56, 2); ++i) {
            const auto at = number(32, 8) + i * header_size;
            const Segment segment{number(at + 8, 8), number(at + 16, 8), number(at + 32, 8)};
            if (number(at, 4) == dynamic) dynamic_ = segment;
            if (number(at, 4) != load || segment.size == 0) continue;
            static_cast<void>(number(segment.offset + segment.size - 1, 1));  // throws if truncated
            loaded_.push_back(segment);
        }
    }

    /// The loader does not use sections, so a file without its section table is not treated as damaged.
    [[nodiscard]] bool has_section(const std::string& name) const {
        constexpr std::uint64_t header_size = 64;
        const auto names = number(40, 8) + number(62, 2) * header_size;
        if (number(40, 8) == 0 || read_(names, header_size).size() != header_size) return false;
        return read_(number(names + 24, 8), std::min<std::uint64_t>(number(names + 32, 8), 1 << 20))
                   .find(name + '\0') != std::string::npos;
    }

    [[nodiscard]] std::uint64_t offset_of(std::uint64_t address) const {
        for (const auto& segment : loaded_) {
            if (address - segment.address < segment.size) return segment.offset + (address - segment.address);
        }
        throw damaged_program(origin_, "its string table is outside the file");
    }

    [[nodiscard]] std::uint64_t number(std::uint64_t offset, std::size_t size) const {
        const auto bytes = read_(offset, size);
        if (bytes.size() != size) throw damaged_program(origin_, "it is truncated");
        std::uint64_t value = 0;
        for (auto i = size; i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[i]);
        return value;
    }

    [[nodiscard]] std::string string(std::uint64_t offset) const {
        const auto bytes = read_(offset, 1 << 16);
        if (bytes.find('\0') == std::string::npos)
            throw damaged_program(origin_, "it has an unterminated string");
        return bytes.substr(0, bytes.find('\0'));
    }

    const ReadAt& read_;
    const std::string& origin_;
    std::vector<Segment> loaded_;
    Segment dynamic_;
};

}  // namespace

std::optional<Elf> read_elf(const ReadAt& read, const std::string& origin) {
    if (read(0, 4) != "\177ELF") return std::nullopt;
    return ElfReader(read, origin).elf();
}

std::optional<Version> read_torch_cuda(std::string_view bytes, const std::string& origin) {
    std::string text;
    try {
        text = decode_text(bytes, origin);
    } catch (const Error&) {
        throw damaged_program(origin, "it is not a text file");
    }
    for (const auto& line : split(text, "\r\n")) {
        const auto words = split(line.substr(0, line.find('#')), " \t:='\"");
        if (words.size() < 2 || words.front() != "cuda") continue;
        if (words.back() == "None") return std::nullopt;
        const auto version = Version::parse(words.back());
        if (version && version->numbers().size() > 1) return version->first(2);
    }
    throw damaged_program(origin, "it has no line such as cuda = '12.8'");
}

}  // namespace minictk::detect
