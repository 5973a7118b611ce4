#include "detect/programs.hpp"
#include "fuzz/target.hpp"

// Any bytes, read as an ELF file or as PyTorch's version file, are understood or refused.
void minictk::fuzz::try_input(std::string_view bytes) {
    const detect::ReadAt read = [&](std::uint64_t offset, std::size_t size) {
        return std::string(offset < bytes.size() ? bytes.substr(offset, size) : "");
    };
    const auto elf = accepted([&] { return detect::read_elf(read, "fuzz"); }).value_or(std::nullopt);
    for (const auto& name : elf.value_or(detect::Elf()).needed)
        require(bytes.find(name) != std::string_view::npos);
    const auto cuda = accepted([&] { return detect::read_torch_cuda(bytes, "fuzz"); }).value_or(std::nullopt);
    require(!cuda || cuda->numbers().size() == 2);
}
